/* hwloc's XML, as `lstopo --of xml` writes it: loading it, and its processors and memory. */
#include "topologies/hwloc_gpus.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PATIENCE_S = 4 /* of processor time; the largest real files take a tenth of a second */
};

typedef struct hwloc_topology Topology;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Topology, hwloc_topology_destroy)

/* hwloc crashes on an object that lacks a set which it always writes. `nodes_known` is whether the root
 * has a nodeset. */
static void element_check(GMarkupParseContext *context, const char *element, const char **names,
                          const char **values, void *nodes_known, GError **error) {
    const guint depth = g_slist_length((GSList *)g_markup_parse_context_get_element_stack(context));
    const bool cpus = g_strv_contains(names, "cpuset"), nodes = g_strv_contains(names, "nodeset");
    if (depth == 2)
        *(bool *)nodes_known = nodes;
    if (depth > MAX_NESTING)
        fail(error, STATUS_BAD_INPUT, "nested deeper than the limit of %d", MAX_NESTING);
    else if (strcmp(element, "object") == 0 &&
             (cpus != g_strv_contains(names, "complete_cpuset") ||
              nodes != g_strv_contains(names, "complete_nodeset") ||
              (g_strv_contains(values, "NUMANode") && !(cpus && nodes && *(bool *)nodes_known))))
        fail(error, STATUS_BAD_INPUT, "an object lacks a cpuset or nodeset");
}

/* hwloc does not say what is wrong with a file, or where. */
static bool xml_check(const char *text, Where where, GError **error) {
    static const GMarkupParser parser = {.start_element = element_check};
    bool nodes_known = false;
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, &nodes_known, NULL);
    g_autoptr(GError) cause = NULL;
    if (g_markup_parse_context_parse(context, text, -1, &cause) &&
        g_markup_parse_context_end_parse(context, &cause))
        return true;
    int line;
    g_markup_parse_context_get_position(context, &line, NULL);
    return fail_at(error, (Where){where.file, line}, "the XML is damaged or cut off: %s", cause->message);
}

static Topology *topology_load(const char *text) {
    g_autoptr(Topology) topology = NULL;
    /* If a failure to set the XML were passed over, hwloc would describe the machine that we run on. */
    if (hwloc_topology_init(&topology) != 0 ||
        hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL) != 0 ||
        hwloc_topology_set_xmlbuffer(topology, text, (int)strlen(text) + 1) != 0 ||
        hwloc_topology_load(topology) != 0)
        return NULL;
    return g_steal_pointer(&topology);
}

static void processors_read(Topology *topology, HostDraft *draft) {
    HostType *type = &draft->type;
    const int listed = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE);
    const int threads = CLAMP(hwloc_bitmap_weight(hwloc_get_root_obj(topology)->cpuset), 1, MAX_CORES);
    const int all_threads = hwloc_bitmap_weight(hwloc_topology_get_complete_cpuset(topology));
    const int cores = listed > 0 ? listed : threads;
    type->cores_per_socket = MAX(1, cores / type->sockets);
    type->threads_per_core = CLAMP(threads / cores, 1, MAX_CORE_THREADS);
    if (listed <= 0)
        draft_note_gap(draft, FACT_CORES,
                       "lists no cores, so each of the %d CPUs in its cpuset is taken as one", threads);
    else if (cores % type->sockets != 0 || threads % cores != 0)
        draft_note_gap(draft, FACT_CORES,
                       "has %d cores and %d threads that do not divide evenly, so some are left out", cores,
                       threads);
    else if (all_threads > 2 * threads)
        draft_note_gap(draft, FACT_CORES, "lists only %d of the machine's %d CPUs, as it would inside a job",
                       threads, all_threads);
}

static void memory_read(Topology *topology, HostDraft *draft) {
    Amount kib = 0;
    /* GPU memory can appear as NUMA nodes, marked as such or with no CPUs. */
    for (hwloc_obj_t node = NULL; (node = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, node));)
        if (!hwloc_bitmap_iszero(node->cpuset) && g_strcmp0(node->subtype, "GPUMemory") != 0)
            kib = MIN(kib + (Amount)(node->attr->numanode.local_memory >> 10), UNLIMITED / MAX_HOSTS);
    if (kib >= 1024)
        draft->type.mem_mib = kib / 1024;
    else
        draft_note_gap(draft, FACT_MEM, "gives no host memory, so it is unlimited");
}

static bool xml_describe(const char *text, HostDraft *draft, GError **error) {
    /* hwloc 2 refuses version 3 by its number alone, though all that is read here is the same in both. */
    g_autoptr(GString) xml = g_string_new(text);
    g_string_replace(xml, "<topology version=\"3.0\"", "<topology version=\"2.0\"", 1);
    g_autoptr(Topology) topology = topology_load(xml->str);
    if (!topology)
        return fail_at(
            error, draft->where,
            "hwloc cannot read this XML; write it with `lstopo --of xml`, and see that libhwloc-plugins "
            "is installed (HWLOC_XML_VERBOSE=1 shows hwloc's reason)");
    draft->type.sockets = MAX(1, hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PACKAGE));
    if (draft->type.sockets > MAX_SOCKETS)
        return fail_at(error, draft->where, "more sockets than the limit of %d", MAX_SOCKETS);
    processors_read(topology, draft);
    memory_read(topology, draft);
    return hwloc_gpus_read(topology, draft, error);
}

/* What the child process leaves for its parent. */
typedef struct {
    bool finished;
    HostDraft draft;
    char fault[1024];
} Answer;

static G_NORETURN void child_answer(const char *text, Answer *answer) {
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){PATIENCE_S, PATIENCE_S});
    alarm(60); /* in case it waits for a lock that another thread held at the fork */
    GError *fault = NULL;
    if (!xml_describe(text, &answer->draft, &fault))
        g_strlcpy(answer->fault, fault->message, sizeof answer->fault);
    answer->finished = true;
    _exit(0);
}

/* hwloc trusts its XML, and crashes on many kinds of damage, so it works in a process of its own. */
bool hwloc_xml_read(const char *text, HostDraft *draft, GError **error) {
    if (!xml_check(text, draft->where, error))
        return false;
    Answer *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return fail(error, STATUS_FAULT, "cannot read %s: %s", draft->where.file, g_strerror(errno));
    shared->draft = *draft;
    const pid_t child = fork();
    const int cause = errno;
    if (child == 0)
        child_answer(text, shared);
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    const Answer answer = *shared;
    munmap(shared, sizeof *shared);
    if (child < 0)
        return fail(error, STATUS_FAULT, "cannot read %s: %s", draft->where.file, g_strerror(cause));
    if (!answer.finished)
        return fail_at(error, draft->where,
                       "the XML is damaged, and hwloc failed on it; write it again with `lstopo --of xml`");
    *draft = answer.draft;
    return !*answer.fault || fail(error, STATUS_BAD_INPUT, "%s", answer.fault);
}
