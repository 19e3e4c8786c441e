#include "sim/validate/findings.h"

#include "core/base/background.h"
#include "sim/validate/hypothesis.h"

#include <stdlib.h>

enum {
    MOST_RULES = 8,
    MOST_EXAMPLES = 3,
    MOST_NAMES = 5,
};

typedef struct {
    Hypothesis hypothesis;
    uint32_t rank; /* of its choice */
    IdList jobs;
} Finding;

typedef struct {
    const Judgement *judgement;
    VEC(Finding) findings;
    uint32_t *found; /* by JobId: the finding, from 1, that explains what is filed under it */
} Findings;

/* The job under which this one's disagreement is filed, or NO_ID if it has none or the scenario forbids its
 * start. */
static JobId filed_under(const Judgement *judgement, JobId id) {
    const JobJudgement *job = &judgement->jobs[id];
    if (!job->judged || start_is_contradicted(judgement, id))
        return NO_ID;
    if (job->offered != NEVER)
        return id;
    return job->confirmed ? NO_ID : job->rival != NO_ID ? job->rival : id;
}

static void hypotheses_init(Hypotheses *hypotheses, const Judgement *judgement) {
    const uint32_t jobs = judgement->model->job_count, favours = judgement->favours.count;
    *hypotheses = (Hypotheses){.judgement = judgement,
                               .weights = big_array_new(jobs, sizeof(uint32_t)),
                               .first_favour = big_array_new(jobs + 1, sizeof(uint32_t)),
                               .favours = big_array_new(favours + 1, sizeof(uint32_t))};
    uint32_t all = 0;
    for (JobId job = 0; job < jobs; job++) {
        const JobId under = filed_under(judgement, job);
        all += under != NO_ID;
        if (under != NO_ID)
            hypotheses->weights[under]++;
    }
    /* Some rule will fit any two disagreements, unless there are hardly more jobs than that. */
    hypotheses->least_weight = MAX(all / 50, CLAMP(jobs / 20, 1, 4));

    g_autofree uint32_t *places = big_array_new(jobs, sizeof *places);
    VEC_EACH (favour, &judgement->favours)
        places[favour->job]++;
    for (uint32_t job = 0, place = 0; job < jobs; job++) {
        const uint32_t count = places[job];
        if (count == 0)
            continue;
        *vec_add(&hypotheses->favoured) = job;
        places[job] = place;
        hypotheses->first_favour[hypotheses->favoured.count] = place += count;
    }
    for (uint32_t i = 0; i < favours; i++)
        hypotheses->favours[places[judgement->favours.items[i].job]++] = i;
}

static void hypotheses_clear(Hypotheses *hypotheses) {
    g_free(hypotheses->weights);
    g_free(hypotheses->favoured.items);
    g_free(hypotheses->first_favour);
    g_free(hypotheses->favours);
    g_free(hypotheses->all.items);
}

static Finding *finding_add(Findings *findings, Hypothesis hypothesis) {
    const uint32_t rank = findings->findings.count;
    Finding *finding = vec_add(&findings->findings);
    *finding = (Finding){.hypothesis = hypothesis, .rank = rank};
    return finding;
}

/* Again and again the rule that explains the most of what is left. */
static void rules_choose(Findings *findings, const Hypotheses *hypotheses) {
    for (int round = 0; round < MOST_RULES; round++) {
        const Hypothesis *best = NULL;
        double best_score = 0;
        VEC_EACH (hypothesis, &hypotheses->all) {
            uint32_t weight = 0;
            for (const JobId *job = hypothesis->jobs; job < hypothesis->jobs + hypothesis->job_count; job++)
                weight += findings->found[*job] ? 0 : hypotheses->weights[*job];
            if (weight >= hypotheses->least_weight && weight * hypothesis->strength > best_score) {
                best = hypothesis;
                best_score = weight * hypothesis->strength;
            }
        }
        if (!best)
            return;
        finding_add(findings, *best);
        for (const JobId *job = best->jobs; job < best->jobs + best->job_count; job++)
            findings->found[*job] = findings->found[*job] ? findings->found[*job] : findings->findings.count;
    }
}

static void jobs_assign(Findings *findings) {
    static const Hypothesis rest[] = {
        {"unexplained",
         "The model would have started these jobs sooner, and no rule that was tried says why.",
         "Look at the examples. Holds by users, and hosts or reservations that the log does not show, leave "
         "no trace.",
         .strength = 0},
        {"unexplained",
         "The model would not have started these jobs then, and no rule that was tried says why.",
         "Many follow from other faults. A few are usual, since a log does not give the order of events "
         "within a second.",
         .strength = 0}};
    const Judgement *judgement = findings->judgement;
    const uint32_t first_rest = findings->findings.count;
    finding_add(findings, rest[0]);
    finding_add(findings, rest[1]);
    for (JobId job = 0; job < judgement->model->job_count; job++) {
        const JobId under = filed_under(judgement, job);
        if (under == NO_ID)
            continue;
        const uint32_t place = findings->found[under] ? findings->found[under] - 1
                                                      : first_rest + (judgement->jobs[job].offered == NEVER);
        *vec_add(&findings->findings.items[place].jobs) = job;
    }
}

static void contradictions_add(Findings *findings, Hypotheses *hypotheses) {
    hypotheses->all.count = 0;
    suppose_contradictions(hypotheses);
    VEC_EACH (hypothesis, &hypotheses->all) {
        Finding *finding = finding_add(findings, *hypothesis);
        for (uint32_t i = 0; i < hypothesis->job_count; i++)
            *vec_add(&finding->jobs) = hypothesis->jobs[i];
    }
    static const Hypothesis backwards = {
        "record",
        "By the record, jobs started before they were submitted; each is taken to have started at once.",
        "Check the trace's columns, and export it in UTC if the clocks changed.", .strength = 1};
    const Model *model = findings->judgement->model;
    Finding *finding = finding_add(findings, backwards);
    for (JobId job = 0; job < model->job_count; job++)
        if (workload_accounting(model->workload, model_source(model, job))->start_moved)
            *vec_add(&finding->jobs) = job;
}

/* What has no cause tells the least, so it comes last. */
static int largest_first(const void *left, const void *right) {
    const Finding *a = left, *b = right;
    if ((a->hypothesis.strength == 0) != (b->hypothesis.strength == 0))
        return a->hypothesis.strength == 0 ? 1 : -1;
    if (a->jobs.count != b->jobs.count)
        return a->jobs.count > b->jobs.count ? -1 : 1;
    return a->rank < b->rank ? -1 : 1;
}

static json_t *example_json(const Judgement *judgement, JobId id) {
    const JobJudgement *job = &judgement->jobs[id];
    const RecordedRun *run = &judgement->runs[id];
    g_autoptr(GString) name = g_string_new(NULL), other = g_string_new(NULL), text = g_string_new(NULL);
    g_string_printf(text, "job %s (%s) started at %s", model_job_id(judgement->model, id, name),
                    run_size_text(run).text, instant_text(judgement, run->start).text);
    if (job->offered != NEVER && !start_is_contradicted(judgement, id))
        g_string_append_printf(text, ", %s after the model would start it",
                               format_span(run->start - job->offered).text);
    else if (job->rival != NO_ID && !start_is_contradicted(judgement, id))
        g_string_append_printf(text, ", ahead of %s", model_job_id(judgement->model, job->rival, other));
    return json_pack("{s:o, s:o, s:o, s:o}", "job", json_text(name->str), "start_s", json_seconds(run->start),
                     "model_start_s", json_seconds(job->offered), "text", json_text(text->str));
}

static Time earliness(const Judgement *judgement, JobId job) {
    return judgement->jobs[job].offered == NEVER || start_is_contradicted(judgement, job)
               ? 0
               : judgement->runs[job].start - judgement->jobs[job].offered;
}

/* Those that the model would have started the soonest before they did; else the first. */
static json_t *examples_json(const Judgement *judgement, const IdList *jobs) {
    struct {
        JobId job;
        Time earliness;
    } best[MOST_EXAMPLES + 1];
    uint32_t count = 0;
    VEC_EACH (job, jobs) {
        const Time own = earliness(judgement, *job);
        uint32_t place = count;
        for (; place > 0 && best[place - 1].earliness < own; place--)
            best[place] = best[place - 1];
        best[place].job = *job;
        best[place].earliness = own;
        count = MIN(count + 1, MOST_EXAMPLES);
    }
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++)
        json_array_append_new(list, example_json(judgement, best[i].job));
    return list;
}

/* "12 jobs of 1 GPU to 8 GPUs, from users ann and bo" */
static json_t *about_json(const Judgement *judgement, const IdList *jobs) {
    const RecordedRun *least = NULL, *most = NULL;
    VEC_EACH (job, jobs) {
        const RecordedRun *run = &judgement->runs[*job];
        least = !least || (run->gpus != least->gpus ? run->gpus < least->gpus : run->cpu < least->cpu)
                    ? run
                    : least;
        most =
            !most || (run->gpus != most->gpus ? run->gpus > most->gpus : run->cpu > most->cpu) ? run : most;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s job%s", format_count(jobs->count).text, jobs->count == 1 ? "" : "s");
    if (least && most)
        g_string_append_printf(text, " of %s", run_size_text(least).text);
    if (least && most && !g_str_equal(run_size_text(least).text, run_size_text(most).text))
        g_string_append_printf(text, " to %s", run_size_text(most).text);
    for (Grouping grouping = BY_USER; grouping <= BY_QUEUE; grouping++)
        if (names_count(judgement->names[grouping]) > 2)
            g_string_append_printf(text, ", %s %s", grouping == BY_USER ? "from" : "in",
                                   jobs_names_text(judgement, grouping, jobs->items, jobs->count));
    return json_text(text->str);
}

static json_t *finding_json(const Judgement *judgement, const Finding *finding) {
    static const char *const keys[GROUPINGS] = {"users", "queues", "qos", "projects"};
    const Hypothesis *hypothesis = &finding->hypothesis;
    json_int_t early = 0, unconfirmed = 0;
    VEC_EACH (job, &finding->jobs) {
        early += judgement->jobs[*job].early;
        unconfirmed += !judgement->jobs[*job].confirmed;
    }
    json_t *object = json_pack("{s:s, s:I, s:I, s:I, s:o, s:o, s:o}", "cause", hypothesis->cause, "jobs",
                               (json_int_t)finding->jobs.count, "early", early, "unconfirmed", unconfirmed,
                               "text", json_text(hypothesis->text), "try", json_text(hypothesis->advice),
                               "set", json_text(hypothesis->set));
    for (Grouping grouping = 0; grouping < GROUPINGS; grouping++) {
        uint32_t count;
        json_t *list = json_put(object, keys[grouping], json_array());
        for (const char **name = jobs_names(judgement, grouping, finding->jobs.items, finding->jobs.count,
                                            MOST_NAMES, &count);
             name && *name; name++)
            json_array_append_new(list, json_text(*name));
    }
    json_put(object, "about", about_json(judgement, &finding->jobs));
    json_put(object, "examples", examples_json(judgement, &finding->jobs));
    return object;
}

/* ---- In the background ---- */

/* A copy that can be used beside the judgement, since it has an arena of its own. That lasts as long. */
static Judgement judgement_aside(const Judgement *judgement) {
    Judgement copy = *judgement;
    copy.arena = arena_own(judgement->arena, arena_new(), (GDestroyNotify)arena_free);
    return copy;
}

typedef struct {
    void (*suppose)(Hypotheses *hypotheses);
    Judgement judgement;
    Hypotheses hypotheses;
    Background background;
} Supposing;

static void *supposing_run(void *context) {
    Supposing *supposing = context;
    g_autofree uint32_t *keys = big_array_new(supposing->judgement.favours.count, sizeof *keys);
    supposing->hypotheses.judgement = &supposing->judgement;
    supposing->hypotheses.keys = keys;
    supposing->suppose(&supposing->hypotheses);
    return NULL;
}

/* Other threads take the kinds from the first, and this one from the last. */
static void suppose_rules(Hypotheses *hypotheses) {
    const Judgement *judgement = hypotheses->judgement;
    Supposing kinds[] = {{.suppose = suppose_limits},
                         {.suppose = suppose_windows},
                         {.suppose = suppose_outages},
                         {.suppose = suppose_orders},
                         {.suppose = suppose_timings}};
    for (Supposing *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        kind->judgement = judgement_aside(judgement);
        kind->hypotheses = *hypotheses;
        background_begin(&kind->background, supposing_run, kind, judgement->model->job_count);
    }
    for (size_t left = G_N_ELEMENTS(kinds); left > 0; left--)
        background_finish(&kinds[left - 1].background);
    for (Supposing *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        VEC_EACH (hypothesis, &kind->hypotheses.all)
            *vec_add(&hypotheses->all) = *hypothesis;
        g_free(kind->hypotheses.all.items);
    }
}

typedef struct {
    Judgement judgement;
    const Finding *finding;
    Background background;
} Describing;

static void *describing_run(void *context) {
    const Describing *describing = context;
    return finding_json(&describing->judgement, describing->finding);
}

/* Of those that have jobs. They are shared out in the same way. */
static json_t *findings_describe(const Findings *findings) {
    g_autofree Describing *all = g_new(Describing, findings->findings.count);
    Describing *end = all;
    VEC_EACH (finding, &findings->findings)
        if (finding->jobs.count > 0) {
            *end = (Describing){judgement_aside(findings->judgement), .finding = finding};
            background_begin(&end->background, describing_run, end, findings->judgement->model->job_count);
            end++;
        }
    json_t *list = json_array();
    while (end > all)
        json_array_insert_new(list, 0, background_finish(&(--end)->background));
    return list;
}

json_t *findings_json(const Judgement *judgement) {
    g_autofree uint32_t *found = big_array_new(judgement->model->job_count, sizeof *found);
    Findings findings = {.judgement = judgement, .found = found};
    Hypotheses hypotheses;
    hypotheses_init(&hypotheses, judgement);
    if (judgement->favours.count > 0)
        suppose_rules(&hypotheses);
    rules_choose(&findings, &hypotheses);
    jobs_assign(&findings);
    contradictions_add(&findings, &hypotheses);
    hypotheses_clear(&hypotheses);

    qsort(findings.findings.items, findings.findings.count, sizeof(Finding), largest_first);
    json_t *list = findings_describe(&findings);
    VEC_EACH (finding, &findings.findings)
        g_free(finding->jobs.items);
    g_free(findings.findings.items);
    return list;
}
