/* "Slurm's two loops". */
#include "tests/reference/world.h"

static Time time_key(const World *world, const char *name, Time absent) {
    return value_duration(ref_scheduler_key(world, "loops"), name, absent);
}

/* Whether so many have reached a cap, of which 0 is none. */
static bool has_reached(const World *world, int64_t count, const char *name, int64_t absent) {
    const int64_t cap = value_integer(ref_scheduler_key(world, "loops"), name, absent);
    return cap && count >= cap;
}

/* ---- Reserving whole hosts ---- */

static void reserved_between(const JobReservations *reservations, Time from, Time to, bool hosts[REF_HOSTS]) {
    for (HostId host = 0; host < REF_HOSTS; host++)
        hosts[host] = false;
    VEC_EACH (reservation, reservations)
        EACH_ALLOCATION (alloc, &reservation->allocs)
            hosts[alloc->host] |= reservation->from <= to && reservation->to > from;
}

void ref_reserved_hosts(const World *world, JobId job, const JobReservations *reservations, Time from,
                        bool hosts[REF_HOSTS]) {
    reserved_between(reservations, from, time_after(from, world->model->jobs[job].estimate), hosts);
}

static bool may_use(const World *world, JobId job, HostId host) {
    return world->up[host] && bitset_has(ref_shape(world, job)->hosts->bits, host);
}

/* The first time after `from` at which one of the job's hosts ceases to be reserved; or NEVER. */
static Time next_release(const World *world, JobId job, const JobReservations *reservations, Time from) {
    Time next = NEVER;
    VEC_EACH (reservation, reservations) {
        bool reserved[REF_HOSTS];
        reserved_between(reservations, reservation->to, reservation->to, reserved);
        EACH_ALLOCATION (alloc, &reservation->allocs)
            if (reservation->to > from && may_use(world, job, alloc->host) && !reserved[alloc->host])
                next = MIN(next, reservation->to);
    }
    return next;
}

/* The run that is planned to end next after that one, or first after NULL; equal ends go by submission. */
static const RefRun *next_to_end(const World *world, const RefRun *after) {
    const RefRun *next = NULL;
    VEC_EACH (run, &world->runs) {
        const Time end = ref_planned_end(world, run);
        if (run->over || (after && (end != ref_planned_end(world, after) ? end < ref_planned_end(world, after)
                                                                         : run->job <= after->job)))
            continue;
        if (!next ||
            (end != ref_planned_end(world, next) ? end < ref_planned_end(world, next) : run->job < next->job))
            next = run;
    }
    return next;
}

/* The same, of those on the hosts that an attempt may use. */
static const RefRun *next_in_the_way(const Attempt *attempt, const RefRun *run) {
    while ((run = next_to_end(attempt->world, run)))
        EACH_ALLOCATION (alloc, &run->allocs)
            if (may_use(attempt->world, attempt->job, alloc->host) && !attempt->barred[alloc->host])
                return run;
    return NULL;
}

static bool fits_at(Attempt attempt, Time at, Allocations *allocs) {
    const Snapshot snapshot = ref_snapshot_at(attempt.world, at);
    attempt.snapshot = &snapshot;
    attempt.at = at;
    attempt.by_slurm = true;
    return ref_place(&attempt, allocs);
}

/* When it fits if running jobs end in groups; or NEVER. */
static Time grouped_start(const Attempt *attempt, Allocations *allocs) {
    const World *world = attempt->world;
    if (fits_at(*attempt, world->now, allocs))
        return world->now;
    const RefRun *last = next_in_the_way(attempt, NULL);
    if (!last || ref_planned_end(world, last) == NEVER)
        return NEVER;
    const Time anchor = (ref_planned_end(world, last) / (30 * SECOND) + 1) * 30 * SECOND;
    for (Time reach = 30 * SECOND; last; last = next_in_the_way(attempt, last)) {
        const RefRun *next = next_to_end(world, last);
        if (next && ref_planned_end(world, next) <= anchor + reach && next_in_the_way(attempt, last))
            continue;
        const Time at = MAX(ref_planned_end(world, last), world->now);
        if (at == NEVER || fits_at(*attempt, at, allocs))
            return at;
        do
            reach *= 2;
        while (next && anchor + reach < MIN(ref_planned_end(world, next), TIME_MAX));
    }
    return NEVER;
}

static void reserve_hosts(World *world, JobId job, JobReservations *reservations) {
    const Time step = time_key(world, "bf_resolution", MINUTE),
               horizon = world->now + time_key(world, "bf_window", DAY);
    for (Time from = world->now; from <= horizon;) {
        bool barred[REF_HOSTS];
        JobReservation own = {.job = job};
        ref_reserved_hosts(world, job, reservations, from, barred);
        const Time found =
            grouped_start(&(Attempt){.world = world, .job = job, .barred = barred}, &own.allocs);
        const Time start = MAX(found, from), end = time_after(start, world->model->jobs[job].estimate);
        if (found == NEVER || next_release(world, job, reservations, from) < found) {
            from = next_release(world, job, reservations, from);
            continue;
        }
        if (start > horizon)
            return;
        own.from = MAX(start / step * step, world->now);
        own.to = end == NEVER ? NEVER : MAX(end / step * step, own.from + step);
        reserved_between(reservations, own.from, own.to - 1, barred);
        bool meets = false;
        EACH_ALLOCATION (alloc, &own.allocs)
            meets |= barred[alloc->host];
        if (!meets) {
            *vec_add(reservations) = own;
            return;
        }
        from = start > from ? start : start + step;
    }
}

/* ---- The loops ---- */

typedef struct {
    BackfillState backfill;
    bool whole; /* a main loop goes through the whole queue */
    IdList tried, started, blocked;
} Loop;

static int64_t count_in_queue(const World *world, const IdList *jobs, JobId like) {
    int64_t count = 0;
    VEC_EACH (job, jobs)
        count += ref_queue(world, *job) == ref_queue(world, like);
    return count;
}

static int64_t count_of_user(const World *world, const IdList *jobs, JobId like) {
    int64_t count = 0;
    VEC_EACH (job, jobs)
        count += model_source(world->model, *job)->user == model_source(world->model, like)->user;
    return count;
}

static bool is_held(const World *world, JobId job) {
    return ref_is_held(world, job) || ref_passes_limit(world, job, BY_ALL_LIMITS);
}

static Tried main_turn(World *world, JobId job, void *context) {
    Loop *loop = context;
    if (is_held(world, job) ||
        has_reached(world, count_in_queue(world, &loop->tried, job), "partition_job_depth", 0))
        return HELD;
    if (!loop->whole && has_reached(world, loop->tried.count, "default_queue_depth", 100))
        return PASS_ENDS;
    *vec_add(&loop->tried) = job;
    if (count_in_queue(world, &loop->blocked, job))
        return BLOCKED;
    const Tried result = ref_try(world, job, &loop->backfill);
    if (result != BLOCKED)
        return result;
    *vec_add(&loop->blocked) = job;
    EACH_HOST (host, world)
        if (bitset_has(ref_queue(world, job)->hosts, host))
            *vec_add(&loop->backfill.whole_hosts) =
                (JobReservation){job, .to = NEVER, .allocs = {{{.host = host}}, 1}};
    return BLOCKED;
}

static Tried backfill_turn(World *world, JobId job, void *context) {
    Loop *loop = context;
    if (is_held(world, job))
        return HELD;
    if (has_reached(world, loop->tried.count, "bf_max_job_test", 500) ||
        has_reached(world, loop->started.count, "bf_max_job_start", 0))
        return PASS_ENDS;
    if (has_reached(world, count_in_queue(world, &loop->tried, job), "bf_max_job_part", 0) ||
        has_reached(world, count_of_user(world, &loop->tried, job), "bf_max_job_user", 0))
        return HELD;
    *vec_add(&loop->tried) = job;
    const Tried result = ref_try(world, job, &loop->backfill);
    if (result == STARTED)
        *vec_add(&loop->started) = job;
    const Time eligible = MAX(world->model->jobs[job].submit, model_extra(world->model, job)->begin);
    if (result != BLOCKED || world->now - eligible < time_key(world, "bf_min_age_reserve", 0) ||
        has_reached(world, count_in_queue(world, &loop->blocked, job), "bf_job_part_count_reserve", 0))
        return result;
    *vec_add(&loop->blocked) = job;
    reserve_hosts(world, job, &loop->backfill.whole_hosts);
    return BLOCKED;
}

static void run_loop(World *world, uint32_t partition, Tried (*turn)(World *, JobId, void *), bool whole) {
    for (bool again = true; again;) {
        Loop loop = {.backfill = {.head = NO_ID}, .whole = whole};
        again = ref_take_turns(world, partition, turn, &loop);
        g_free(loop.backfill.whole_hosts.items);
        g_free(loop.tried.items);
        g_free(loop.started.items);
        g_free(loop.blocked.items);
    }
}

/* ---- When they run ---- */

static Time multiple_from(Time from, Time interval) {
    return interval ? (from + interval - 1) / interval * interval : from;
}

static void ask_for_backfill(const World *world, LoopTimes *times) {
    const Time interval = time_key(world, "bf_interval", 0);
    if (!value_is(ref_scheduler_key(world, "loops"), "backfill", "false"))
        times->backfill =
            multiple_from(world->now + (interval && times->last_backfill == world->now), interval);
}

void ref_run_loops(World *world, uint32_t partition) {
    LoopTimes *times = &world->loops[partition];
    const Time now = world->now, interval = time_key(world, "sched_interval", 0);
    if (world->changed[partition]) {
        const bool at_once = times->stopped && !value_is(ref_scheduler_key(world, "loops"), "defer", "true");
        times->main = at_once ? now : MAX(now, times->last_main + time_key(world, "batch_sched_delay", 0));
        ask_for_backfill(world, times);
    }
    if (MIN(times->main, times->whole) <= now) {
        const bool whole = times->whole <= now || !interval;
        times->main = times->main <= now ? NEVER : times->main;
        times->whole = whole ? NEVER : multiple_from(now + 1, interval);
        times->last_main = now;
        run_loop(world, partition, main_turn, whole);
    }
    if (times->backfill <= now) {
        const uint32_t runs = world->runs.count;
        times->backfill = NEVER;
        times->last_backfill = now;
        run_loop(world, partition, backfill_turn, true);
        if (world->runs.count > runs && time_key(world, "bf_interval", 0))
            ask_for_backfill(world, times);
    }
    times->stopped = false;
}
