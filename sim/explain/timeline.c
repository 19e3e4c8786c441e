#include "sim/explain/timeline.h"

#include "core/base/bitset.h"
#include "core/model/terms.h"
#include "sim/explain/describe.h"

#include <inttypes.h>

enum {
    CLUSTER_PID = 1,
    FIRST_HOST_PID = 2,
    SORT_GAP = 10000, /* the gap between the sort indexes of a host's tracks */
};

/* The slices of one thread must not overlap, so jobs that share a GPU or a host's slots get a thread each. */
typedef struct {
    uint32_t tid;
    Time free_from;
} Thread;

typedef VEC(Thread) Track;

typedef struct {
    Track *tracks; /* one for each GPU, then one for jobs with no GPU here, and one for outages; or NULL */
    HostStatus status;
    Time since;
} HostTracks;

struct Timeline {
    const Model *model;
    const Cluster *cluster;
    FILE *stream;
    HostTracks *hosts;
    uint32_t next_tid;
    uint32_t drawn_pending;
    Amount drawn_gpus;
};

static int32_t gpu_count(const Timeline *timeline, HostId host) {
    return cluster_host_type(timeline->cluster, host)->gpu_count;
}

Timeline *timeline_new(const Model *model, FILE *stream) {
    const Cluster *cluster = &model->scenario->cluster;
    Timeline *timeline = g_new(Timeline, 1);
    *timeline = (Timeline){.model = model,
                           .cluster = cluster,
                           .stream = stream,
                           .hosts = g_new0(HostTracks, cluster->host_count),
                           .next_tid = FIRST_HOST_PID + cluster->host_count};
    fprintf(stream,
            "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n"
            "{\"ph\":\"M\",\"pid\":%d,\"name\":\"process_name\",\"args\":{\"name\":\"cluster\"}}",
            CLUSTER_PID);
    return timeline;
}

void timeline_free(Timeline *timeline) {
    if (!timeline)
        return;
    for (HostId host = 0; host < timeline->cluster->host_count; host++) {
        Track *tracks = timeline->hosts[host].tracks;
        for (int32_t track = 0; tracks && track < gpu_count(timeline, host) + 2; track++)
            g_free(tracks[track].items);
        g_free(tracks);
    }
    g_free(timeline->hosts);
    g_free(timeline);
}

/* Takes the event. */
static void write_event(const Timeline *timeline, json_t *event) {
    fputs(",\n", timeline->stream);
    json_dumpf(event, timeline->stream, JSON_COMPACT);
    json_decref(event);
}

/* Names and orders a process or a thread. */
static void write_label(const Timeline *timeline, HostId host, uint32_t tid, const char *name,
                        uint32_t order) {
    const char *kind = tid ? "thread" : "process";
    const int pid = (int)host + FIRST_HOST_PID;
    write_event(timeline, json_pack("{ss si si ss+ s{so}}", "ph", "M", "pid", pid, "tid", (int)tid, "name",
                                    kind, "_name", "args", "name", json_text(name)));
    write_event(timeline, json_pack("{ss si si ss+ s{si}}", "ph", "M", "pid", pid, "tid", (int)tid, "name",
                                    kind, "_sort_index", "args", "sort_index", (int)order));
}

static Thread *thread_add(Timeline *timeline, HostId host, int32_t track) {
    Track *threads = &timeline->hosts[host].tracks[track];
    const int32_t gpus = gpu_count(timeline, host);
    g_autoptr(GString) name =
        g_string_new(track == gpus ? in_terms(timeline->model->scenario->terms, "slots") : "outages");
    if (track < gpus)
        g_string_printf(name, "GPU %d", track);
    if (threads->count > 0)
        g_string_append_printf(name, " (%u)", threads->count + 1);
    write_label(timeline, host, timeline->next_tid, name->str, (uint32_t)track * SORT_GAP + threads->count);
    Thread *thread = vec_add(threads);
    *thread = (Thread){.tid = timeline->next_tid++};
    return thread;
}

/* `members` is JSON text, with the slice's name. Slices come in order of their ends. */
static void write_slice(Timeline *timeline, HostId host, int32_t track, Time from, Time to,
                        const char *members) {
    const Track *threads = &timeline->hosts[host].tracks[track];
    uint32_t index = 0;
    while (index < threads->count && threads->items[index].free_from > from)
        index++;
    Thread *thread = index < threads->count ? &threads->items[index] : thread_add(timeline, host, track);
    thread->free_from = to;
    fprintf(timeline->stream,
            ",\n{\"ph\":\"X\",\"pid\":%u,\"tid\":%u,\"ts\":%" PRId64 ",\"dur\":%" PRId64 ",%s}",
            host + FIRST_HOST_PID, thread->tid, from * 1000, (to - from) * 1000, members);
}

static void on_job_stopped(void *context, Engine *engine, const Run *run, StopReason reason,
                           Time lost G_GNUC_UNUSED, JobId by G_GNUC_UNUSED) {
    Timeline *timeline = context;
    const Model *model = timeline->model;
    json_t *args = job_json(model, run->job);
    json_put(args, "queue", json_text(model_job_queue(model, run->job)));
    json_put(args, "submit_s", json_seconds(model->jobs[run->job].submit));
    json_put(args, "ended", json_string(stop_reason_name(reason)));
    g_autoptr(json_t) slice = json_pack("{sO ss so}", "name", json_object_get(args, "id"), "cat",
                                        run->kind == RUN_SUSPENDED ? "suspended" : "job", "args", args);
    g_autofree char *members = json_dumps(slice, JSON_COMPACT | JSON_EMBED | JSON_DIGITS);
    const Time now = engine_now(engine);
    VEC_EACH (alloc, run->placement) {
        if (!alloc->gpus)
            write_slice(timeline, alloc->host, gpu_count(timeline, alloc->host), run->start, now, members);
        MASK_EACH (gpu, alloc->gpus)
            write_slice(timeline, alloc->host, (int32_t)gpu, run->start, now, members);
    }
}

static void write_outage(Timeline *timeline, HostId host, Time now) {
    const HostTracks *state = &timeline->hosts[host];
    if (state->status == HOST_DOWN || state->status == HOST_BOOTING)
        write_slice(timeline, host, gpu_count(timeline, host) + 1, state->since, now,
                    state->status == HOST_DOWN ? "\"name\":\"down\",\"cat\":\"host\""
                                               : "\"name\":\"booting\",\"cat\":\"host\"");
}

static void on_host_changed(void *context, Engine *engine, HostId host, HostStatus status) {
    Timeline *timeline = context;
    HostTracks *state = &timeline->hosts[host];
    if (!state->tracks) {
        state->tracks = g_new0(Track, gpu_count(timeline, host) + 2);
        write_label(timeline, host, 0, timeline->cluster->hosts[host].name, host + 1);
        for (int32_t gpu = 0; gpu < gpu_count(timeline, host); gpu++)
            thread_add(timeline, host, gpu);
    }
    write_outage(timeline, host, engine_now(engine));
    state->status = status;
    state->since = engine_now(engine);
}

static void write_counter(const Timeline *timeline, Time at, const char *name, const char *unit,
                          double value) {
    fprintf(timeline->stream,
            ",\n{\"ph\":\"C\",\"pid\":%d,\"ts\":%" PRId64 ",\"name\":\"%s\",\"args\":{\"%s\":%.10g}}",
            CLUSTER_PID, at * 1000, name, unit, value);
}

static void on_time_passed(void *context, Engine *engine G_GNUC_UNUSED, Time from, Time to,
                           const Gauges *gauges) {
    Timeline *timeline = context;
    if (gauges->pending != timeline->drawn_pending)
        write_counter(timeline, from, "pending", "jobs", gauges->pending);
    if (gauges->cluster->gpus_held != timeline->drawn_gpus)
        write_counter(timeline, from, "allocated", "GPUs", (double)gauges->cluster->gpus_held / GPU_WHOLE);
    timeline->drawn_pending = gauges->pending;
    timeline->drawn_gpus = gauges->cluster->gpus_held;
    if (to != NEVER)
        return;
    for (HostId host = 0; host < timeline->cluster->host_count; host++)
        write_outage(timeline, host, from);
    fputs("\n]}\n", timeline->stream);
}

Observer timeline_observer(Timeline *timeline) {
    return (Observer){.context = timeline,
                      .job_stopped = on_job_stopped,
                      .host_changed = on_host_changed,
                      .time_passed = on_time_passed};
}
