#include "sim/output/explanation.h"

#include "core/base/parse.h"
#include "sim/bind/requirement.h"
#include "sim/observe/describe.h"
#include "sim/output/member.h"
#include "sim/output/print.h"
#include "sim/study/metric.h"

#include <math.h>

enum {
    LISTED = 8 /* of holds, hosts, sharers and dependencies; --json has them all */
};

static json_t *plain_request_json(const Model *model, JobId job) {
    const Workload *workload = model->workload;
    const Job *source = model_source(model, job);
    const Request *request = &workload->requests.items[source->request];
    g_autoptr(GString) text = g_string_new(NULL);
    if (request->gpu_milli != NOT_GIVEN)
        g_string_append_printf(text, ", gpus: %s", format_milli(request->gpu_milli).text);
    if (request->cpu_milli != NOT_GIVEN)
        g_string_append_printf(text, ", cpus: %s", format_milli(request->cpu_milli).text);
    if (source->mem_mib)
        g_string_append_printf(text, ", mem: %s", format_size(source->mem_mib).text);
    if (request->hosts)
        g_string_append_printf(text, ", hosts: %u", request->hosts);
    if (request->gpu_model)
        g_string_append_printf(text, ", gpu_model: %s", names_text(workload->names, request->gpu_model));
    if (request->vm)
        g_string_append_printf(text, ", vm: %s", names_text(workload->names, request->vm));
    return json_text(text->len ? text->str + strlen(", ") : "one slot");
}

static void put_requirement(json_t *explanation, const Model *model, JobId job) {
    const NameId bsub = model->workload->requests.items[model_source(model, job)->request].bsub;
    g_autofree char *line = g_strconcat("bsub ", names_text(model->workload->names, bsub), NULL);
    json_put(explanation, "request", bsub ? json_text(line) : plain_request_json(model, job));
    json_put(explanation, "gpu_req", json_text(model_class(model, job)->gpu_req));
    json_t *options = json_put(explanation, "options", json_object());

    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) text = g_string_new(NULL);
    Requirement requirement;
    const bool merged = requirement_of_job(arena, model, job, &requirement);
    for (GpuOption option = 0; merged && requirement.gpu && option < GPU_OPTIONS; option++) {
        if (requirement.gpu->from[option] == LEVEL_NONE)
            continue;
        gpu_option_print(requirement.gpu, option, g_string_truncate(text, 0));
        json_put(options, gpu_option_name(option),
                 json_pack("{so ss}", "value", json_text(text->str), "level",
                           level_name(requirement.gpu->from[option])));
    }
    g_string_truncate(text, 0);
    if (merged)
        res_req_print(&requirement.res_req, text);
    json_put(explanation, "res_req", json_text(text->len ? text->str : NULL));
}

json_t *explanation_make(const Engine *engine, JobId job, WaitLog *waits, const RunLog *runs) {
    const Model *model = engine_model(engine);
    const Outcome *outcome = &engine_outcomes(engine)[job];
    json_t *explanation = job_json(model, job);
    json_put(explanation, "queue", json_text(model_job_queue(model, job)));
    json_put(explanation, "state", json_string(job_state_name(outcome->state)));
    json_put(explanation, "reason",
             json_text(outcome->reason ? engine_reason(engine, outcome->reason) : NULL));
    json_put(explanation, "submit_s", json_seconds(model->jobs[job].submit));
    json_put(explanation, "start_s", json_seconds(outcome->start));
    json_put(explanation, "end_s", json_seconds(outcome->end));
    put_requirement(explanation, model, job);
    wait_log_finish(waits, engine, explanation);
    json_put(explanation, "runs", run_log_json(runs));
    return explanation;
}

static Text span_at(const json_t *object, const char *key) {
    return format_span(llround(member_figure(object, key) * SECOND));
}

static Text instant_at(const json_t *object, const char *key) {
    return format_instant(llround(member_figure(object, key) * SECOND));
}

/* Made visible here, so that a line break in a name cannot start a line of its own. */
static void print_line(const char *format, ...) G_GNUC_PRINTF(1, 2);

static void print_line(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *visible = text_visible(text);
    puts(visible);
}

static void print_rest(size_t count) {
    if (count > LISTED)
        print_line("  and %zu more, which --json lists", count - LISTED);
}

static char *job_label(const json_t *job) {
    const char *user = member_text(job, "user");
    return g_strconcat(member_text(job, "id"), *user ? " of " : NULL, user, NULL);
}

static void print_outcome(const json_t *explanation) {
    g_autofree char *label = job_label(explanation);
    const char *reason = member_text(explanation, "reason");
    print_line("Job %s, in queue %s: %s%s%s", label, member_text(explanation, "queue"),
               member_text(explanation, "state"), *reason ? ", " : "", reason);
    if (isnan(member_figure(explanation, "start_s")))
        print_line("Submitted at %s, and never started.", instant_at(explanation, "submit_s").text);
    else
        print_line("Submitted at %s, started at %s, ended at %s.", instant_at(explanation, "submit_s").text,
                   instant_at(explanation, "start_s").text, instant_at(explanation, "end_s").text);
}

static void print_requirement(const json_t *explanation) {
    putchar('\n');
    print_line("It asked for %s", member_text(explanation, "request"));
    if (*member_text(explanation, "res_req"))
        print_line("Effective resource requirement: %s", member_text(explanation, "res_req"));
    if (*member_text(explanation, "gpu_req"))
        print_line("Effective GPU requirement: %s", member_text(explanation, "gpu_req"));
    g_autoptr(Table) table = table_new("ll");
    const char *name;
    json_t *option;
    json_object_foreach(json_object_get(explanation, "options"), name, option) {
        table_cell(table, "%s=%s", name, member_text(option, "value"));
        table_cell(table, "%s", member_text(option, "level"));
    }
    table_print(table, 2);
}

/* Whether an item is among the LISTED with the most under a key. The earlier wins a tie. */
static bool is_listed(const json_t *items, size_t index, const char *key) {
    const double own = member_figure(json_array_get(items, index), key);
    size_t ahead = 0;
    for (size_t i = 0; i < json_array_size(items) && ahead < LISTED; i++) {
        const double other = member_figure(json_array_get(items, i), key);
        ahead += other > own || (other == own && i < index);
    }
    return ahead < LISTED;
}

static void print_holds(const json_t *holds) {
    g_autoptr(Table) table = table_new("rrll");
    for (const char *const *heading = (const char *[]){"first at", "in all", "cause", "what held it", NULL};
         *heading; heading++)
        table_cell(table, "%s", *heading);
    for (size_t i = 0; i < json_array_size(holds); i++) {
        const json_t *hold = json_array_get(holds, i);
        if (!is_listed(holds, i, "wait_s"))
            continue;
        table_cell(table, "%s", instant_at(hold, "from_s").text);
        table_cell(table, "%s", span_at(hold, "wait_s").text);
        table_cell(table, "%s", member_text(hold, "cause"));
        table_cell(table, "%s", member_text(hold, "reason"));
    }
    table_print(table, 2);
    print_rest(json_array_size(holds));
}

static void print_obstacle(const json_t *obstacle) {
    const json_t *jobs = json_object_get(obstacle, "jobs");
    const json_int_t count = json_integer_value(json_object_get(obstacle, "count"));
    const Text part =
        (size_t)count > json_array_size(jobs)
            ? text_printf(" (the %zu largest of %s)", json_array_size(jobs), format_count(count).text)
            : text_printf("%s", "");
    if (*member_text(obstacle, "limit"))
        print_line("Meanwhile these jobs counted against %s%s:", member_text(obstacle, "limit"), part.text);
    else
        print_line("Meanwhile these jobs held %s on hosts that it could use%s:",
                   g_str_equal(member_text(obstacle, "of"), "gpus") ? "GPUs" : "slots", part.text);
    g_autoptr(Table) table = table_new("lrrl");
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        g_autofree char *label = job_label(job);
        table_cell(table, "%s", label);
        table_cell(table, "gpus: %.6g", member_figure(job, "gpus"));
        table_cell(table, "slots: %.9g", member_figure(job, "slots"));
        table_cell(table, "for %s of its wait", span_at(job, "for_s").text);
    }
    table_print(table, 2);
}

static void print_dependency(const json_t *jobs) {
    if (json_array_size(jobs) > 0)
        print_line("Its dependency names:");
    for (size_t i = 0; i < MIN(json_array_size(jobs), LISTED); i++) {
        const json_t *job = json_array_get(jobs, i);
        const bool ended = !isnan(member_figure(job, "end_s"));
        print_line("  job %s, %s%s%s", member_text(job, "id"), member_text(job, "state"), ended ? " at " : "",
                   ended ? instant_at(job, "end_s").text : "");
    }
    print_rest(json_array_size(jobs));
}

static void print_wait(const json_t *explanation) {
    putchar('\n');
    if (member_figure(explanation, "wait_s") == 0) {
        print_line(g_str_equal(member_text(explanation, "state"), "unscheduled")
                       ? "Nothing more could happen once it had arrived."
                       : "It did not wait.");
    } else {
        g_autoptr(GString) parts = g_string_new(NULL);
        json_t *waited_for = json_object_get(explanation, "waited_for"), *seconds;
        const char *cause;
        json_object_foreach(waited_for, cause, seconds) {
            if (json_figure_value(seconds) > 0)
                g_string_append_printf(parts, "%s%s %s", parts->len ? ", " : "", cause,
                                       span_at(waited_for, cause).text);
        }
        print_line("It waited %s: %s.", span_at(explanation, "wait_s").text, parts->str);
        print_holds(json_object_get(explanation, "holds"));
    }
    const json_t *obstacles = json_object_get(explanation, "in_the_way");
    for (size_t i = 0; i < json_array_size(obstacles); i++)
        print_obstacle(json_array_get(obstacles, i));
    print_dependency(json_object_get(explanation, "depends_on"));
}

static void print_hosts(const json_t *hosts) {
    g_autoptr(Table) table = table_new("lrrlrrrrl");
    for (const char *const *heading = (const char *[]){"host", "tasks", "slots", "GPUs", "sockets", "NVLinks",
                                                       "GPUs were idle", "slots were free", "model", NULL};
         *heading; heading++)
        table_cell(table, "%s", *heading);
    for (size_t i = 0; i < MIN(json_array_size(hosts), LISTED); i++) {
        const json_t *host = json_array_get(hosts, i), *gpus = json_object_get(host, "gpus");
        g_autoptr(GString) list = g_string_new(json_array_size(gpus) ? "" : "-");
        for (size_t gpu = 0; gpu < json_array_size(gpus); gpu++)
            g_string_append_printf(list, "%s%d", gpu ? "," : "",
                                   (int)json_integer_value(json_array_get(gpus, gpu)));
        if (member_figure(host, "gpus_held") < (double)json_array_size(gpus))
            g_string_append_printf(list, " (%.3g of a GPU)", member_figure(host, "gpus_held"));
        table_cell(table, "%s", member_text(host, "host"));
        table_cell(table, "%.0f", member_figure(host, "tasks"));
        table_cell(table, "%.9g", member_figure(host, "slots"));
        table_cell(table, "%s", list->str);
        for (const char *const *key =
                 (const char *[]){"sockets", "nvlinks", "idle_gpus_before", "free_slots_before", NULL};
             *key; key++)
            table_cell(table, "%.9g", member_figure(host, *key));
        table_cell(table, "%s", member_text(host, "gpu_model"));
    }
    table_print(table, 2);
    print_rest(json_array_size(hosts));
}

static void print_sharing(const json_t *run) {
    const json_t *sharers = json_object_get(run, "shared_with");
    if (member_figure(run, "speed_alone") != 1)
        print_line("With gpu_speed and the penalties, its own speed there was %.3g.",
                   member_figure(run, "speed_alone"));
    if (json_array_size(sharers) == 0)
        return;
    if (member_figure(run, "slowed_s") > 0)
        print_line("Sharing its GPUs cost it %s, and its speed fell as low as %.3g. It shared them with:",
                   span_at(run, "slowed_s").text, member_figure(run, "speed_slowest"));
    else
        print_line("Sharing its GPUs did not slow it. It shared them with:");
    for (size_t i = 0; i < json_array_size(sharers); i++) {
        const json_t *sharer = json_array_get(sharers, i);
        g_autofree char *label = job_label(sharer);
        if (is_listed(sharers, i, "for_s"))
            print_line("  job %s, for %s from %s", label, span_at(sharer, "for_s").text,
                       instant_at(sharer, "from_s").text);
    }
    print_rest(json_array_size(sharers));
}

static void print_run(const json_t *run) {
    const char *by = member_text(run, "preempted_by");
    putchar('\n');
    print_line("It ran from %s to %s (%s%s%s) on:", instant_at(run, "start_s").text,
               instant_at(run, "end_s").text, member_text(run, "ended"), *by ? " by job " : "", by);
    print_hosts(json_object_get(run, "hosts"));
    print_line("Why these:");
    const json_t *rules = json_object_get(run, "chosen_by");
    for (size_t i = 0; i < json_array_size(rules); i++)
        print_line("  %s", json_string_value(json_array_get(rules, i)));
    print_sharing(run);
    if (member_figure(run, "lost_s") > 0)
        print_line("The work of its last %s was lost.", span_at(run, "lost_s").text);
}

void explanation_print(const json_t *explanation) {
    print_outcome(explanation);
    print_requirement(explanation);
    if (!g_str_equal(member_text(explanation, "state"), "rejected"))
        print_wait(explanation);
    const json_t *runs = json_object_get(explanation, "runs");
    for (size_t i = 0; i < json_array_size(runs); i++)
        print_run(json_array_get(runs, i));
}
