/* Why jobs that had their turn did not take it, or took it too soon: another way of backfilling, a scheduler
 * on a timer, or dependencies that the log does not show. These fit many records, so they are weak. */
#include "sim/validate/hypothesis.h"

/* Beyond the slack, for a scheduler to notice that a job can start. */
#define LONGEST_DELAY (2 * MINUTE)

enum {
    MOST_LOOKS = 32 /* for the job behind which another waited */
};

/* The kind of backfill that lets more jobs pass than the scenario's, or fewer; NULL if there is none. */
static const char *backfill_set(const Judgement *judgement, bool freer) {
    static const char *const kinds[] = {"none", "conservative", "easy", "greedy"};
    const char *now = scheduler_setting(judgement, "backfill");
    for (int i = 0; i < (int)G_N_ELEMENTS(kinds); i++)
        if (g_str_equal(now, kinds[i]) && i != (freer ? 3 : 0))
            return arena_printf(judgement->arena, "scheduler.backfill=%s",
                                kinds[freer ? MAX(i + 1, 2) : i - 1]);
    return NULL;
}

static void simple_suppose(Hypotheses *hypotheses, Hypothesis hypothesis) {
    const Explained *explained = hypotheses_group(hypotheses);
    if (explained->key)
        hypotheses_add(hypotheses, explained, hypothesis);
}

/* Whether a job that came earlier, and had no more room than this one, was waiting too and started first. */
static bool waited_in_turn(const Judgement *judgement, const Favour *favour, uint32_t next) {
    const RecordedRun *run = &judgement->runs[favour->job];
    for (uint32_t i = next; i < MIN(judgement->model->job_count, next + MOST_LOOKS); i++) {
        const RecordedRun *other = &judgement->runs[judgement->by_start[i]];
        if (other->start > run->start)
            break;
        if (other->job < run->job && other->eligible <= favour->at &&
            judgement->jobs[other->job].offered > favour->at)
            return true;
    }
    return false;
}

static void backfill_suppose(Hypotheses *hypotheses) {
    const Judgement *judgement = hypotheses->judgement;
    const Favour *favours = judgement->favours.items;
    for (uint32_t i = 0; i < judgement->favours.count; i++)
        hypotheses->keys[i] = favours[i].passer != NO_ID;
    simple_suppose(
        hypotheses,
        (Hypothesis){"backfill",
                     "The site started jobs that the model holds back for an earlier one which has no room.",
                     "Let more jobs backfill, or check the jobs' time limits.", backfill_set(judgement, true),
                     .strength = 0.7});
    for (uint32_t i = 0, next = 0; i < judgement->favours.count; i++) {
        while (judgement->runs[judgement->by_start[next]].start <= favours[i].at)
            next++;
        hypotheses->keys[i] =
            favours[i].passer == NO_ID && waited_in_turn(judgement, favour_at(judgement, i), next);
    }
    simple_suppose(
        hypotheses,
        (Hypothesis){
            "backfill",
            "Jobs that had room waited behind an earlier one which had none, where the model lets them pass.",
            "Let fewer jobs backfill.", backfill_set(judgement, false), .strength = 0.75});
}

/* Under a timer few jobs start the very second that they can. */
static bool starts_are_prompt(const Judgement *judgement, Time most) {
    int64_t balance = 0;
    for (const RecordedRun *run = judgement->runs; run < judgement->runs + judgement->model->job_count; run++)
        balance += run->start - run->eligible <= SECOND ? 1 : run->start - run->eligible <= most ? -1 : 0;
    return balance > 0;
}

static void delay_suppose(Hypotheses *hypotheses) {
    const Judgement *judgement = hypotheses->judgement;
    const Time most = judgement->slack + LONGEST_DELAY;
    const Time span = judgement->runs[judgement->by_start[judgement->model->job_count - 1]].start -
                      judgement->model->jobs[0].submit;
    /* In a short record every wait is that short. */
    if (span <= 100 * most || starts_are_prompt(judgement, most))
        return;
    for (uint32_t i = 0; i < judgement->favours.count; i++) {
        const JobId job = judgement->favours.items[i].job;
        hypotheses->keys[i] = judgement->jobs[job].offered != NEVER &&
                              judgement->runs[job].start - judgement->jobs[job].offered <= most;
    }
    simple_suppose(hypotheses,
                   (Hypothesis){"delay",
                                arena_printf(judgement->arena,
                                             "Jobs started no more than %s after the model would start them, "
                                             "as under a scheduler that runs on a timer.",
                                             format_span(most).text),
                                "Set the site's `scheduler.interval`. It matters little to longer waits.",
                                .strength = 0.9});
}

/* Whether each job started just after an earlier one of its user's had ended, and nobody else's since. */
static bool *followers_find(const Judgement *judgement) {
    const uint32_t count = judgement->model->job_count;
    const NameId *users = judgement->groups[BY_USER];
    bool *follows = big_array_new(count, sizeof *follows);
    for (uint32_t i = 0, ended = 0; i < count; i++) {
        const RecordedRun *run = &judgement->runs[judgement->by_start[i]];
        while (ended < count && judgement->runs[judgement->by_end[ended]].end <= run->start)
            ended++;
        const RecordedRun *last = ended ? &judgement->runs[judgement->by_end[ended - 1]] : NULL;
        follows[run->job] = last && last->job < run->job && users[run->job] &&
                            users[last->job] == users[run->job] &&
                            run->start - last->end <= judgement->slack + LONGEST_DELAY;
    }
    return follows;
}

static void chains_suppose(Hypotheses *hypotheses) {
    const Judgement *judgement = hypotheses->judgement;
    g_autofree bool *follows = followers_find(judgement);
    for (uint32_t i = 0; i < judgement->favours.count; i++)
        hypotheses->keys[i] = follows[judgement->favours.items[i].job];
    const Explained *explained = hypotheses_group(hypotheses);
    if (explained->key)
        hypotheses_add(hypotheses, explained,
                       (Hypothesis){"dependency",
                                    arena_printf(judgement->arena,
                                                 "Jobs of %s started only when an earlier job of the same "
                                                 "user had ended, as dependent jobs do.",
                                                 jobs_names_text(judgement, BY_USER, explained->jobs,
                                                                 explained->job_count)),
                                    "Give the trace each job's `begin`, which is Eligible in sacct. Without "
                                    "it, their time on hold counts as waiting.",
                                    .strength = 0.6});
}

void suppose_timings(Hypotheses *hypotheses) {
    backfill_suppose(hypotheses);
    delay_suppose(hypotheses);
    if (hypotheses->judgement->groups[BY_USER])
        chains_suppose(hypotheses);
}
