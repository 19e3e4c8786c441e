#include "core/profile/profile.h"

void profile_init(Profile *profile, Placer *placer, const RunningSet *jobs, const Calendar *calendar,
                  const ClusterState *present) {
    const uint32_t needs = jobs->model->scenario->policy.needs;
    *profile = (Profile){jobs->model, placer, .last_of_shape = g_new0(uint32_t, jobs->model->shape_count)};
    if (needs & NEEDS_SHADOW)
        profile->shadows = shadows_new(placer, jobs, calendar);
    if (needs & NEEDS_TIMELINES)
        profile->timelines = timelines_new(placer, jobs, calendar, present);
    if (needs & NEEDS_WHOLE_HOSTS)
        profile->whole_hosts = whole_hosts_new(profile->timelines, jobs);
}

void profile_clear(Profile *profile) {
    shadows_free(profile->shadows);
    whole_hosts_free(profile->whole_hosts);
    timelines_free(profile->timelines);
    g_free(profile->deferred.items);
    g_free(profile->scratch.items);
    g_free(profile->last_of_shape);
    g_free(profile->shapes.items);
    g_free(profile->overtakers.items);
}

void profile_set_host(Profile *profile, HostId host, bool up) {
    if (profile->shadows)
        shadows_set_host(profile->shadows, host, up);
    if (profile->timelines)
        free_times_notice(timelines_free_times(profile->timelines), host);
}

bool profile_earliest(Profile *profile, const Demand *demand, Time *start, Placement *placement) {
    return timelines_find(profile->timelines, demand, start, placement);
}

void profile_room_time(Profile *profile, const Demand *demand, const Placement *placement, RoomTime *room) {
    timelines_room_time(profile->timelines, demand, placement, room);
}

static void room_reserve(Profile *profile, JobId job) {
    const Demand demand = demand_of(profile->model, job);
    Time start = NEVER;
    if (!timelines_find(profile->timelines, &demand, &start, &profile->scratch))
        return;
    profile->lacked_estimates |= start == NEVER && profile_may_lack_estimates(profile);
    if (start != NEVER) {
        timelines_book(profile->timelines, &demand, start, &profile->scratch);
        profile->booked = true;
    }
}

void profile_notice_overtakers(Profile *profile, uint32_t asked) {
    for (; profile->noticed < profile->overtakers.count &&
           profile->overtakers.items[profile->noticed].after < asked;
         profile->noticed++)
        whole_hosts_notice(profile->whole_hosts, profile->overtakers.items[profile->noticed].running, true);
    if (profile->noticed == profile->overtakers.count)
        profile->noticed = profile->overtakers.count = 0;
}

static void hosts_reserve(Profile *profile, JobId job) {
    const Demand demand = demand_of(profile->model, job);
    const Time start = whole_hosts_reserve(profile->whole_hosts, &demand, profile->host_rules);
    profile->lacked_estimates |= start == NEVER && profile_may_lack_estimates(profile);
    profile->booked |= start >= 0 && start != NEVER;
    profile_notice_overtakers(profile, profile->settled + 1);
}

void profile_close(Profile *profile, const uint64_t *hosts) {
    whole_hosts_close(profile->whole_hosts, hosts);
    profile->kind = RESERVE_HOSTS;
    profile->booked = true;
}

void profile_settle_some(Profile *profile, uint32_t count) {
    while (count-- > 0) {
        const JobId job = profile->deferred.items[profile->settled++];
        if (profile->kind == RESERVE_TIME) {
            profile->shadow = shadow_make(profile->shadows, profile->partition, job, profile->now);
            profile->lacked_estimates |= profile->shadow->wants_an_estimate;
        } else if (profile->kind == RESERVE_HOSTS) {
            hosts_reserve(profile, job);
        } else {
            room_reserve(profile, job);
        }
    }
}

static void deferred_survey(Profile *profile) {
    while (profile->surveyed == 0 && profile->shapes.count > 0)
        profile->last_of_shape[profile->shapes.items[--profile->shapes.count]] = 0;
    while (profile->surveyed < profile->deferred.count) {
        const uint32_t shape =
            model_class(profile->model, profile->deferred.items[profile->surveyed++])->shape->id;
        if (profile->last_of_shape[shape] == 0)
            *vec_add(&profile->shapes) = shape;
        profile->last_of_shape[shape] = profile->surveyed;
    }
}

bool profile_may_meet_deferred(Profile *profile, const Demand *demand, HostId host) {
    const Time rounding = profile->kind == RESERVE_HOSTS ? profile->host_rules.resolution : 0;
    const Time end = time_after(profile->now + rounding, profile->model->jobs[demand->job].estimate);
    deferred_survey(profile);
    VEC_EACH (id, &profile->shapes) {
        const Shape *shape = profile->model->shapes[*id];
        /* How full a domain is depends also on the hosts that have no room. */
        if (profile->last_of_shape[*id] > profile->settled &&
            (placer_traits(profile->placer, shape)->domain_needs ||
             free_times_of(timelines_free_times(profile->timelines), shape)->by_host[host] <= end))
            return true;
    }
    return false;
}

void profile_filter(Profile *profile, const Demand *demand, const Traits *traits, Filter *filter) {
    if (profile->shadow) {
        shadow_filter(profile->shadow, demand, traits, filter);
    } else if (profile->kind == RESERVE_HOSTS) {
        filter->avoid = whole_hosts_barred(profile->whole_hosts, profile->model->jobs[demand->job].estimate);
    } else {
        timelines_consider(profile->timelines, demand);
        *filter = (Filter){profile->timelines, .allows = timelines_allows, .take = timelines_take,
                           .undo = timelines_undo};
    }
}
