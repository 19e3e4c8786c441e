/* The search for victims: release a policy's candidates until the job may start, spare those that it can, and
 * put them all back before any is evicted.
 *
 * Most candidates are on hosts that never get enough room for the job, and would only be spared again. So a
 * candidate is at first *deferred*: its GPUs are tallied on its hosts, and it is released only once one of
 * those could have room. That changes nothing unless the job is refused on account of what runs elsewhere, as
 * by a limit or an EASY reservation. Then those that could make a difference are released after all. */
#include "core/sched/bare.h"

typedef struct {
    uint64_t search; /* the rest is of this one */
    Amount gpus;     /* that its deferred victims would free, at most */
    uint32_t last;   /* of Tallies.links; or NO_ID */
    bool open;       /* it could have room, so nothing is deferred there */
} HostTally;

typedef struct {
    uint32_t victim;  /* an index into Scheduler.victims */
    uint32_t earlier; /* the link before it on its host; or NO_ID */
} TallyLink;

struct Tallies {
    uint64_t search;
    HostTally *hosts;
    VEC(TallyLink) links;
    VEC(uint64_t) given; /* by Running.slot: the last search that took it */
};

typedef struct {
    Scheduler *scheduler;
    const ActivePolicy *active;
    const Demand *demand;
    const Traits *traits;
    Filters *seen;
    const ClusterState *bare; /* or NULL */
    VictimCursor cursor;
    bool passed_over; /* some candidate was already making way */
    bool defers;
    Time deferred_end; /* no victim that is planned to end later is deferred */
} Search;

void tallies_free(Tallies *tallies) {
    if (!tallies)
        return;
    g_free(tallies->hosts);
    g_free(tallies->links.items);
    g_free(tallies->given.items);
    g_free(tallies);
}

/* ---- Whether the job may start ---- */

static void filters_merge(Filters *seen, const Filters *filters) {
    seen->suspended |= filters->suspended;
    seen->backfill |= filters->backfill;
    seen->alike_only |= filters->alike_only;
    filters_narrow(seen, filters->scope, filters->estimate, filters->spared);
    seen->taken += filters->taken;
    seen->passed_over += filters->passed_over;
}

/* Victims on hosts that have no room for the job may have had a say, if they end after `*far`, which is
 * lowered. */
static bool may_start_as_it_is(const Search *search, Time *far) {
    Scheduler *scheduler = search->scheduler;
    const Policy *policy = search->active->policy;
    const Demand *demand = search->demand;
    if (scheduler->skips && !place_has_hope(scheduler->state, demand->shape, search->traits, demand->mps_key))
        return false;
    if (scheduler_admit(scheduler, demand).reason != REASON_NONE ||
        (policy->victims_suffice &&
         !policy->victims_suffice(search->active->state, demand, &search->cursor))) {
        search->seen->scope = SCOPE_JOB;
        *far = -1;
        return false;
    }
    Filters filters;
    filters_init(&filters, scheduler, demand, true);
    const bool fits = filters_fit(&filters, scheduler->state);
    filters_merge(search->seen, &filters);
    const Shadow *shadow = scheduler->profile.shadow;
    if (filters.counted || (filters.backfill && !shadow))
        *far = -1;
    else if (filters.backfill && search->defers && shadow->time < search->deferred_end &&
             (filters.refused || fits || place_fits(scheduler->placer, scheduler->state, demand, NULL)))
        *far = shadow->time;
    return fits;
}

/* Releases those of the first so many victims that are deferred and end after that. Returns whether there was
 * any. */
static bool deferred_release(Search *search, uint32_t count, Time after) {
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        const Victim *victim = &search->scheduler->victims.items[i];
        if (victim->running && victim->running->holds && victim->running->planned_end > after) {
            victim_release(search->scheduler, victim);
            any = true;
        }
    }
    search->deferred_end = after;
    search->defers = after >= 0;
    return any;
}

/* With the first so many victims gone, but for those that have been spared. */
static bool may_start(Search *search, uint32_t count) {
    for (;;) {
        Time far = NEVER;
        const bool fits = may_start_as_it_is(search, &far);
        if (!search->defers || far >= search->deferred_end || (fits && search->traits->one_host) ||
            !deferred_release(search, count, far))
            return fits;
    }
}

/* ---- Taking victims ---- */

static void tallies_begin(Scheduler *scheduler) {
    if (!scheduler->tallies) {
        scheduler->tallies = g_new0(Tallies, 1);
        scheduler->tallies->hosts = g_new0(HostTally, scheduler->model->scenario->cluster.host_count);
    }
    Tallies *tallies = scheduler->tallies;
    tallies->search++;
    tallies->links.count = 0;
    while (tallies->given.count < scheduler->running.slot_count)
        *vec_add(&tallies->given) = 0;
}

static bool host_could_have_room(const Search *search, HostId host, Amount freed) {
    const Scheduler *scheduler = search->scheduler;
    if (cluster_state_host(scheduler->state, host)->gpu_idle + freed < search->traits->host_gpus)
        return false;
    return !search->bare || place_host_suits(scheduler->placer, search->bare,
                                             cluster_state_host(search->bare, host), search->demand);
}

/* Tallies the latest victim. Returns whether it is on a host that could have room, whose deferred victims
 * have then been released. */
static bool victim_tally(const Search *search, const Victim *victim) {
    Scheduler *scheduler = search->scheduler;
    Tallies *tallies = scheduler->tallies;
    bool matters = false;
    VEC_EACH (alloc, &victim->running->placement) {
        HostTally *tally = &tallies->hosts[alloc->host];
        if (tally->search != tallies->search)
            *tally = (HostTally){tallies->search, .last = NO_ID};
        tally->gpus += victim->eviction.keeps_gpus ? 0 : mask_count(alloc->gpus) * GPU_WHOLE;
        tally->open = tally->open || host_could_have_room(search, alloc->host, tally->gpus);
        matters |= tally->open;
        for (; tally->open && tally->last != NO_ID; tally->last = tallies->links.items[tally->last].earlier) {
            const Victim *deferred = &scheduler->victims.items[tallies->links.items[tally->last].victim];
            if (deferred != victim && deferred->running->holds)
                victim_release(scheduler, deferred);
        }
        if (!tally->open) {
            *vec_add(&tallies->links) = (TallyLink){scheduler->victims.count - 1, tally->last};
            tally->last = tallies->links.count - 1;
        }
    }
    return matters;
}

static bool victim_take(Search *search, Victim victim) {
    Victims *victims = &search->scheduler->victims;
    Tallies *tallies = search->scheduler->tallies;
    if (tallies->given.items[victim.running->slot] == tallies->search)
        return false;
    tallies->given.items[victim.running->slot] = tallies->search;
    *vec_add(victims) = victim;
    /* What a suspended job keeps has no planned end, which can delay a backfill reservation. */
    if (search->defers && search->seen->backfill && victim.eviction.mode == EVICT_SUSPEND &&
        (victim.eviction.keeps || victim.eviction.keeps_gpus))
        deferred_release(search, victims->count - 1, -1);
    if (search->defers && !victim_tally(search, &victims->items[victims->count - 1]) &&
        victim.running->planned_end <= search->deferred_end)
        return false;
    victim_release(search->scheduler, &victim);
    return may_start(search, victims->count);
}

static bool is_in_grace(const Running *running) {
    return running->interruption && running->interruption->evict_at != NEVER;
}

/* Takes victims out of their places until the job may start. Returns whether it may. */
static bool victims_gather(Search *search) {
    Scheduler *scheduler = search->scheduler;
    const Policy *policy = search->active->policy;
    const JobId job = search->demand->job;
    VEC_EACH (victim, &scheduler->evictions.due)
        if (victim->by == job && victim_take(search, *victim))
            return true;
    search->passed_over |= scheduler->evictions.due.count > 0;
    for (Running *next; (next = policy->next_victim(search->active->state, search->demand, &search->cursor,
                                                    scheduler->now));) {
        search->cursor.last = next;
        if (!next->holds || is_in_grace(next))
            continue;
        const Eviction eviction =
            policy->eviction ? policy->eviction(search->active->state, next, job) : (Eviction){0};
        if (victim_take(search, (Victim){next, eviction, job}))
            return true;
        search->cursor.spares_one = search->seen->spared != NO_ID;
    }
    return false;
}

static void victims_spare(Search *search) {
    Scheduler *scheduler = search->scheduler;
    Victim *victims = scheduler->victims.items;
    for (uint32_t i = scheduler->victims.count; i-- > 0;) {
        const bool deferred = victims[i].running->holds;
        if (!deferred)
            victim_restore(scheduler, &victims[i]);
        if (deferred || may_start(search, i))
            victims[i].running = NULL;
        else
            victim_release(scheduler, &victims[i]);
    }
}

static void victims_restore(Scheduler *scheduler) {
    VEC_EACH (victim, &scheduler->victims)
        if (victim->running && !victim->running->holds)
            victim_restore(scheduler, victim);
}

/* ---- Evicting them ---- */

/* When the last of the victims will have gone. One that has started since the job began to wait for grace
 * times has none, or two could take turns in its way for ever. */
static Time victims_gone(Scheduler *scheduler, JobId job) {
    GHashTable **waiting = &scheduler->evictions.waiting;
    const Time *since = *waiting ? g_hash_table_lookup(*waiting, GUINT_TO_POINTER(job)) : NULL;
    Time gone = scheduler->now;
    VEC_EACH (victim, &scheduler->victims) {
        if (victim->running && is_in_grace(victim->running))
            gone = MAX(gone, victim->running->interruption->evict_at);
        else if (victim->running && (!since || victim->running->start < *since))
            gone = MAX(gone, scheduler->now + victim->eviction.grace);
    }
    if (gone > scheduler->now && !since && !scheduler->trial) {
        *waiting = *waiting ? *waiting : g_hash_table_new_full(NULL, NULL, NULL, g_free);
        g_hash_table_insert(*waiting, GUINT_TO_POINTER(job),
                            g_memdup2(&scheduler->now, sizeof scheduler->now));
    }
    return gone;
}

/* If any victim has a grace time, the job waits, and they all go together so that no other job slips in. */
static Preemption victims_evict(const Search *search) {
    Scheduler *scheduler = search->scheduler;
    const Time gone = victims_gone(scheduler, search->demand->job);
    VEC_EACH (victim, &scheduler->victims) {
        if (!victim->running || is_in_grace(victim->running))
            continue;
        if (!scheduler->trial && gone > scheduler->now) {
            victim_doom(scheduler, victim, search->active, gone);
        } else if (!scheduler->trial) {
            victim_evict(scheduler, victim, search->active);
        } else if (gone == scheduler->now) {
            running_freed(scheduler, victim->running, &victim->running->placement);
            victim_release(scheduler, victim);
            *vec_add(&scheduler->trial_steps) = (TrialStep){*victim, false};
            holds_release_all(scheduler);
        }
    }
    if (gone > scheduler->now)
        return PREEMPTION_REFUSED;
    job_start(scheduler, search->demand, false);
    return PREEMPTED;
}

/* ---- The search ---- */

/* Whether a job's room is a matter of each host alone, and its policy's candidates do not depend on it. */
static bool may_defer(const Search *search) {
    const Traits *traits = search->traits;
    const Policy *policy = search->active->policy;
    return search->scheduler->skips && policy->victims_by_queue && !policy->victims_suffice &&
           !traits->non_monotonic && !traits->claims_shared && !traits->domain_needs;
}

static Preemption round_search(Search *search) {
    Scheduler *scheduler = search->scheduler;
    const Demand *demand = search->demand;
    Preemption result = PREEMPTION_REFUSED;
    scheduler->victims.count = 0;
    scheduler->searching = true;
    tallies_begin(scheduler);
    if (victims_gather(search)) {
        victims_spare(search);
        Filters filters;
        filters_init(&filters, scheduler, demand, true);
        Filter filter;
        filters_join(&filters, &filter);
        if (place(scheduler->placer, scheduler->state, demand, &filter, &scheduler->placement))
            result = PREEMPTED;
    } else if (search->active->policy->victims_by_queue && !search->passed_over &&
               search->cursor.round == 0 && !search->cursor.again) {
        result = place_fits(scheduler->placer, scheduler->state, demand, NULL) ? PREEMPTION_FILTERED
                                                                               : PREEMPTION_FUTILE;
    }
    victims_restore(scheduler);
    scheduler->searching = false;
    return result;
}

/* Has the filters of those policies, and that of the suspended jobs, read another state. */
static void filters_show(Scheduler *scheduler, uint32_t policies, ClusterState *state) {
    scheduler->state = state;
    MASK_EACH (index, policies)
        scheduler->policies.items[index].context.state = state;
}

/* Whether the filters that count nothing of their own refuse the job even with every victim gone. */
static bool bare_state_refuses(Scheduler *scheduler, ClusterState *bare, const Demand *demand,
                               Filters *filters) {
    filters_init(filters, scheduler, demand, false);
    filters->policies &= ~job_policies(scheduler, demand->job)->occupies;
    if (!filters_any(filters))
        return false;
    ClusterState *present = scheduler->state;
    filters_show(scheduler, filters->policies, bare);
    Filter filter;
    filters_join(filters, &filter);
    const bool fits = place_fits(scheduler->placer, bare, demand, &filter) != NULL;
    filters_show(scheduler, filters->policies, present);
    return !fits && filters->passed_over == 0;
}

Preemption preempt_for(Pass *pass, const Demand *demand, Filters *seen) {
    Scheduler *scheduler = pass->scheduler;
    const Traits *traits = placer_traits(scheduler->placer, demand->shape);
    ClusterState *bare =
        traits->non_monotonic ? NULL : bare_state_of(scheduler, model_class(scheduler->model, demand->job));
    if (bare && !place_fits(scheduler->placer, bare, demand, NULL))
        return PREEMPTION_FUTILE;
    if (bare && traits->rigid && traits->host_gpus > 0 && bare_state_refuses(scheduler, bare, demand, seen))
        return PREEMPTION_FILTERED;
    profile_settle(&scheduler->profile);
    filters_init(seen, scheduler, demand, true);
    if (bare && seen->backfill && bare_state_delays_shadow(scheduler, demand))
        return PREEMPTION_FILTERED;
    Search search = {scheduler,
                     job_policies(scheduler, demand->job)->preempts,
                     demand,
                     traits,
                     seen,
                     .bare = bare,
                     .deferred_end = NEVER};
    search.defers = may_defer(&search);
    Time far = NEVER;
    if (search.active->policy->victims_by_queue)
        deferred_release(&search, 0, may_start_as_it_is(&search, &far) || !search.defers ? -1 : far);
    for (;; search.cursor =
                (VictimCursor){.round = search.cursor.round + 1, .spares_one = search.cursor.spares_one}) {
        const Preemption result = round_search(&search);
        if (result == PREEMPTED)
            return victims_evict(&search);
        if (!search.cursor.again)
            return result;
    }
}
