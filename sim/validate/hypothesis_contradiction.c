/* Starts that the scenario forbids outright: the model has a reason of its own against each, whatever else
 * waits. */
#include "sim/site/common/host_names.h"
#include "sim/validate/hypothesis.h"

enum {
    MOST_KINDS = 64 /* beyond these, the starts count as unexplained */
};

typedef enum {
    NO_CONTRADICTION,
    CONTRA_REJECTED,
    CONTRA_UNKNOWN_HOST,
    CONTRA_NO_ROOM,
    CONTRA_OTHER_HOSTS,
    CONTRA_HELD,
    CONTRA_WINDOW,
    CONTRA_LIMIT,
    CONTRA_RESERVATION,
    CONTRA_POLICY,
} Contradiction;

static Contradiction contradiction_of(const Judgement *judgement, JobId id) {
    const JobJudgement *job = &judgement->jobs[id];
    if (!job->judged)
        return NO_CONTRADICTION;
    if (job->rejected)
        return CONTRA_REJECTED;
    if (exec_hosts_any_known(judgement->hosts) && exec_hosts_of(judgement->hosts, id)->unknown)
        return CONTRA_UNKNOWN_HOST;
    /* The model too would have suspended a job to make room. */
    if (job->confirmed && judgement->has_suspended)
        return NO_CONTRADICTION;
    if (job->room != FORCED_AS_RECORDED)
        return job->room == FORCED_NOWHERE ? CONTRA_NO_ROOM : CONTRA_OTHER_HOSTS;
    if (job->confirmed)
        return NO_CONTRADICTION;
    switch (job->reason) {
    case REASON_BEGIN:
    case REASON_DEPENDENCY:
        return CONTRA_HELD;
    case REASON_WINDOW:
        return CONTRA_WINDOW;
    case REASON_LIMIT:
        return CONTRA_LIMIT;
    case REASON_RESERVATION:
        return CONTRA_RESERVATION;
    default:
        return job->refusal && job->rival == NO_ID ? CONTRA_POLICY : NO_CONTRADICTION;
    }
}

bool start_is_contradicted(const Judgement *judgement, JobId job) {
    return contradiction_of(judgement, job) != NO_CONTRADICTION;
}

static Hypothesis no_room_describe(const Judgement *judgement) {
    Amount held[2] = {0}, peaks[2] = {0};
    Time times[2] = {0};
    RecordCursor cursor = {0};
    int sign;
    for (const RecordedRun *run; (run = record_next(judgement, &cursor, NEVER, &sign));)
        for (int i = 0; i < 2; i++) {
            held[i] += sign * (i ? run->cpu : run->gpus);
            times[i] = held[i] > peaks[i] ? run->start : times[i];
            peaks[i] = MAX(peaks[i], held[i]);
        }
    if (judgement->has_suspended)
        return (Hypothesis){
            "capacity", "The site started jobs for which the model has no room, and it suspended some jobs.",
            "Check which queues preempt which, under `queues`; and that no host is missing.", .strength = 1};
    const Amount all[] = {judgement->gpus, judgement->cpu};
    for (int i = 0; i < 2; i++)
        if (peaks[i] > all[i])
            return (Hypothesis){
                "capacity",
                arena_printf(judgement->arena, "The record holds %s at once, at %s, and the scenario has %s.",
                             amount_text(peaks[i], !i).text, instant_text(judgement, times[i]).text,
                             amount_text(all[i], !i).text),
                "Add the hosts that are missing, under `cluster`. If none is, jobs shared what the record "
                "says that each held.",
                .strength = 1};
    if (!exec_hosts_any_known(judgement->hosts) && judgement->model->scenario->cluster.host_count > 1)
        return (Hypothesis){"placement",
                            "Jobs found no room on the hosts as the model had filled them, though the "
                            "cluster had enough in all.",
                            "Give the trace `exec_hosts` (NodeList in sacct), or try another "
                            "`scheduler.placement`. Check the hosts' memory too.",
                            .strength = 1};
    return (Hypothesis){
        "capacity",
        "The site started jobs for which the model has no room, though the cluster had enough in all.",
        "Check the hosts' memory, slots and GPUs, and which hosts each queue may use.", .strength = 1};
}

static Hypothesis describe(const Judgement *judgement, Contradiction kind, const char *detail,
                           const IdList *jobs) {
    Arena *arena = judgement->arena;
    switch (kind) {
    case CONTRA_REJECTED:
        return (Hypothesis){
            "rejected", arena_printf(arena, "The site ran jobs that the model rejects: %s.", detail),
            "Correct the scenario's hosts or queues; `gpuqsim explain` has more on each job.", .strength = 1};
    case CONTRA_UNKNOWN_HOST: {
        g_autofree char *names = host_names_describe(exec_hosts_unknown(judgement->hosts), "");
        return (Hypothesis){"hosts",
                            arena_printf(arena, "Jobs ran on hosts that the scenario lacks: %s.", names),
                            "Add them, or correct the `names` of the pools.", .strength = 1};
    }
    case CONTRA_NO_ROOM:
        return no_room_describe(judgement);
    case CONTRA_OTHER_HOSTS:
        return (Hypothesis){
            "capacity", "Jobs ran on hosts that, in the model, were full, down or not theirs to use.",
            "Check those hosts' memory, slots and GPUs, and which hosts each queue may use.", .strength = 1};
    case CONTRA_HELD:
        return (Hypothesis){
            "record",
            "By the record, jobs started before their begin time, or before their dependency was met.",
            "An administrator may have forced them, or the trace may lack the jobs that they name.",
            .strength = 1};
    case CONTRA_WINDOW:
        return (Hypothesis){"window",
                            arena_printf(arena, "Jobs of %s started while the scenario's window was closed.",
                                         jobs_names_text(judgement, BY_QUEUE, jobs->items, jobs->count)),
                            "Check the `window`, and that the trace's times are the site's own and not UTC.",
                            .strength = 1};
    case CONTRA_LIMIT:
        return (Hypothesis){"limit", arena_printf(arena, "Jobs started that the model holds for %s.", detail),
                            "Raise that limit, or take it out.", .strength = 1};
    case CONTRA_RESERVATION:
        return (Hypothesis){"reservation",
                            "Jobs started on hosts that the scenario keeps for an advance reservation.",
                            "Check `reservations`.", .strength = 1};
    default:
        return (Hypothesis){
            "policy", arena_printf(arena, "The site started jobs that the model holds because %s.", detail),
            "Check that setting.", .strength = 1};
    }
}

typedef struct {
    Contradiction kind;
    const char *detail;
    IdList jobs;
} Case;

static const char *detail_of(const Judgement *judgement, Contradiction kind, const JobJudgement *job) {
    if (kind == CONTRA_LIMIT && job->subject < judgement->model->counter_count)
        return judgement->model->counters[job->subject].name;
    return kind == CONTRA_LIMIT                               ? "a limit"
           : kind == CONTRA_REJECTED || kind == CONTRA_POLICY ? job->refusal
                                                              : "";
}

void suppose_contradictions(Hypotheses *hypotheses) {
    const Judgement *judgement = hypotheses->judgement;
    Case cases[MOST_KINDS], *end = cases;
    for (JobId job = 0; job < judgement->model->job_count; job++) {
        const Contradiction kind = contradiction_of(judgement, job);
        if (kind == NO_CONTRADICTION)
            continue;
        const char *detail = detail_of(judgement, kind, &judgement->jobs[job]);
        Case *found = cases;
        while (found < end && (found->kind != kind || !g_str_equal(found->detail, detail)))
            found++;
        if (found == cases + MOST_KINDS)
            continue;
        if (found == end)
            *end++ = (Case){kind, detail, {0}};
        *vec_add(&found->jobs) = job;
    }
    for (Case *each = cases; each < end; each++) {
        const Explained explained = {
            1, arena_copy(judgement->arena, each->jobs.items, each->jobs.count, sizeof(JobId)),
            each->jobs.count};
        hypotheses_add(hypotheses, &explained, describe(judgement, each->kind, each->detail, &each->jobs));
        g_free(each->jobs.items);
    }
}
