/* "Backfill" and "Reserving and borrowing": the future is rebuilt from nothing for every question. */
#include "tests/reference/world.h"

static Time earlier_after(Time after, Time best, Time candidate) {
    return candidate > after ? MIN(best, candidate) : best;
}

/* The next time at which a running job is planned to end, or a plan begins or ends. */
static Time next_turnover(const World *world, const Plans *plans, Time after) {
    Time next = NEVER;
    VEC_EACH (spell, &world->spells) {
        if (ref_is_running(spell))
            next = earlier_after(after, next, ref_planned_end(world, spell));
    }
    VEC_EACH (plan, plans) {
        next = earlier_after(after, earlier_after(after, next, plan->from), plan->to);
    }
    return next;
}

/* The next time worth trying for a start. Windows repeat, so a week of them after all else is enough. */
static Time next_chance(const World *world, const Plans *plans, Time after) {
    Time next = NEVER, last = world->now;
    for (Time at = world->now; at != NEVER; at = next_turnover(world, plans, at)) {
        next = earlier_after(after, next, at);
        last = at;
    }
    for (uint32_t i = 0; i < world->scenario->reservation_count; i++) {
        next = earlier_after(after, next, world->scenario->reservations[i].to);
        last = MAX(last, world->scenario->reservations[i].to);
    }
    EACH_HOST(host, world) {
        const Window *window = world->cluster->hosts[host].window;
        if (window && after < last + WEEK)
            next = MIN(next, window_next_edge(window, after));
    }
    return next;
}

static bool fits_on(World *world, JobId job, const Board *board, Time at) {
    Parts parts;
    return ref_place(&(Attempt){.world = world, .job = job, .board = board, .at = at}, &parts);
}

Time ref_promise(World *world, JobId job) {
    Time at = world->now;
    for (; at != NEVER; at = next_chance(world, &(Plans){0}, at)) {
        const Board board = ref_board_at(world, at);
        if (fits_on(world, job, &board, at))
            break;
    }
    return at;
}

static void put_all(const World *world, Board *board, JobId job, const Parts *parts) {
    for (uint32_t i = 0; i < parts->count; i++)
        ref_board_put(world, board, job, &parts->items[i]);
}

static bool has_host(const Parts *parts, HostId host) {
    for (uint32_t i = 0; i < parts->count; i++)
        if (parts->items[i].host == host)
            return true;
    return false;
}

/* Puts each part on the GPUs that it would choose. False if one has no room on a host of `judged`. */
static bool put_anew(const World *world, Board *board, JobId job, const Parts *parts, bool starts,
                     const Parts *judged) {
    bool room = true;
    for (uint32_t i = 0; i < parts->count; i++) {
        Part part = parts->items[i];
        board->hosts[part.host].last_gpus = 0; /* in a plan a compound's terms may meet on a GPU */
        if ((starts ? ref_fit : ref_room)(world, board, job, &part))
            ref_board_put(world, board, job, &part);
        else
            room &= !has_host(judged, part.host);
    }
    return room;
}

/* The same, for the plans that are under way at a time. */
static bool put_plans(const World *world, Board *board, const Plans *plans, Time at, const Parts *judged) {
    bool room = true;
    VEC_EACH (plan, plans) {
        if (plan->from <= at && at < plan->to)
            room &= put_anew(world, board, plan->job, &plan->parts, at == plan->from, judged);
    }
    return room;
}

/* A job of no duration needs its hosts for an instant. */
static Time end_of_plan(const World *world, JobId job, Time from) {
    return time_after(from, MAX(1, world->model->jobs[job].estimate));
}

static bool has_room_throughout(const Attempt *attempt, const Parts *parts, const Plans *plans) {
    const World *world = attempt->world;
    const Time end = end_of_plan(world, attempt->job, attempt->at);
    for (Time at = attempt->at; at < end; at = next_turnover(world, plans, at)) {
        Board board = ref_board_at(world, at);
        put_plans(world, &board, plans, at, parts);
        if (!put_anew(world, &board, attempt->job, parts, at == attempt->at, parts))
            return false;
    }
    return true;
}

static bool has_room_for_plan(const Attempt *attempt, const Parts *parts) {
    return !((const Plans *)attempt->context)->count || has_room_throughout(attempt, parts, attempt->context);
}

bool ref_plan(World *world, JobId job, const Plans *earlier, Plan *plan) {
    for (Time at = world->now; at != NEVER; at = next_chance(world, earlier, at)) {
        Board board = ref_board_at(world, at);
        put_plans(world, &board, earlier, at, &(Parts){.count = 0});
        const Attempt attempt = {.world = world,
                                 .job = job,
                                 .board = &board,
                                 .at = at,
                                 .has_room = has_room_for_plan,
                                 .context = earlier};
        *plan = (Plan){job, ref_partition(world, job), at, end_of_plan(world, job, at), {.count = 0}};
        if (ref_place(&attempt, &plan->parts))
            return true;
    }
    return false;
}

static bool keeps_plans(const Attempt *attempt, const Parts *parts, const Plans *plans) {
    const World *world = attempt->world;
    const Time end = end_of_plan(world, attempt->job, world->now);
    for (Time at = world->now; plans->count && at < end; at = next_turnover(world, plans, at)) {
        Board board = ref_board_at(world, at);
        put_all(world, &board, attempt->job, parts);
        if (!put_plans(world, &board, plans, at, parts))
            return false;
    }
    return true;
}

static bool keeps_promise(const Attempt *attempt, const Parts *parts, const Pledges *pledges) {
    World *world = attempt->world;
    if (pledges->promised == NO_ID)
        return true;
    if (pledges->promise == NEVER)
        return !ref_could_use(world, pledges->promised, parts->items[parts->count - 1].host);
    if (time_after(world->now, world->model->jobs[attempt->job].estimate) <= pledges->promise)
        return true;
    Board board = ref_board_at(world, pledges->promise);
    put_all(world, &board, attempt->job, parts);
    return fits_on(world, pledges->promised, &board, pledges->promise);
}

Time ref_room_time(const World *world, const Plan *gathering) {
    Time at = world->now;
    for (; at != NEVER; at = next_turnover(world, &(Plans){0}, at)) {
        Board board = ref_board_at(world, at);
        if (put_anew(world, &board, gathering->job, &gathering->parts, true, &gathering->parts))
            break;
    }
    return at;
}

static bool may_borrow(const World *world, JobId job, const Plan *gathering) {
    return ref_queue(world, job)->backfill && gathering->from != NEVER &&
           time_after(world->now, world->model->jobs[job].estimate) <= gathering->from;
}

/* How much of a resource a gathering keeps on a host, or in all if the cluster shares it. */
static Amount kept_resource(const World *world, const Plan *gathering, HostId host, uint32_t resource) {
    Amount kept = 0;
    for (const Part *part = gathering->parts.items; part < gathering->parts.items + gathering->parts.count;
         part++)
        for (uint32_t i = 0; i < part->chunk->claim_count; i++)
            if (part->chunk->claims[i].resource == resource &&
                (part->host == host || world->cluster->resources[resource].shared))
                kept += part_claim(part, &part->chunk->claims[i]);
    return world->scenario->policy.never_gather[resource] ? 0 : kept;
}

static bool takes_gathered(const Attempt *attempt, const Parts *parts, const Plan *gathering) {
    const World *world = attempt->world;
    const Part *part = &parts->items[parts->count - 1];
    Board before = *attempt->board, after = before;
    for (uint32_t i = 0; i + 1 < parts->count; i++)
        ref_board_put(world, &before, attempt->job, &parts->items[i]);
    put_all(world, &after, attempt->job, parts);

    for (const Claim *claim = part->chunk->claims; claim < part->chunk->claims + part->chunk->claim_count;
         claim++) {
        const bool shared = world->cluster->resources[claim->resource].shared;
        const Amount left = (shared ? after.shared_free : after.hosts[part->host].free)[claim->resource];
        if (part_claim(part, claim) && left < kept_resource(world, gathering, part->host, claim->resource))
            return true;
    }
    Amount kept_gpus = 0;
    for (uint32_t i = 0; i < gathering->parts.count; i++) {
        if (gathering->parts.items[i].host != part->host)
            continue;
        if (ref_shape(world, attempt->job)->exclusive || ref_shape(world, gathering->job)->exclusive)
            return true;
        kept_gpus += world->scenario->policy.never_gather_gpus ? 0 : gathering->parts.items[i].gpu_amount;
    }
    const Amount idle = ref_idle_gpus(world, &after, part->host);
    return idle < kept_gpus && idle < ref_idle_gpus(world, &before, part->host);
}

static bool keeps_off_gatherings(const Attempt *attempt, const Parts *parts) {
    VEC_EACH (gathering, &attempt->world->gatherings) {
        if (gathering->job == attempt->job)
            break;
        if (takes_gathered(attempt, parts, gathering) && !may_borrow(attempt->world, attempt->job, gathering))
            return false;
    }
    return true;
}

static bool has_room_now(const Attempt *attempt, const Parts *parts) {
    const Pledges *pledges = attempt->context;
    /* Which idle GPUs a job that shares them would take is judged only once its tasks are settled. */
    Parts judged = *parts;
    Part *last = &judged.items[judged.count - 1];
    if (last->chunk->gpu.use == USE_SHARED || last->chunk->gpu.use == USE_MPS)
        last->gpus = 0;
    return keeps_off_gatherings(attempt, &judged) &&
           (!pledges->plans.count || has_room_throughout(attempt, parts, &pledges->plans));
}

static bool keeps_pledges(const Attempt *attempt, const Parts *parts) {
    const Pledges *pledges = attempt->context;
    return keeps_off_gatherings(attempt, parts) && keeps_promise(attempt, parts, pledges) &&
           keeps_plans(attempt, parts, &pledges->plans);
}

bool ref_place_now(World *world, JobId job, const Pledges *pledges, bool limited, Parts *parts) {
    const Board board = ref_board_now(world);
    const Attempt attempt = {
        .world = world,
        .job = job,
        .board = &board,
        .at = world->now,
        .limited = limited,
        .has_room = has_room_now,
        .allows = keeps_pledges,
        .context = pledges,
    };
    return ref_place(&attempt, parts);
}
