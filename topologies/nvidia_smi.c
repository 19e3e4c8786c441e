/* The text of `nvidia-smi topo -m`. It has the links, and hints at the processors; models and memory it
 * lacks. */
#include "topologies/draft.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_CELLS = 256, /* in a row: GPUs, then network cards and disks */
    CELL_SELF = -1,
    CELL_NEAR = -2, /* PCIe within one NUMA node */
    CELL_FAR = -3,  /* PCIe between NUMA nodes */
    NOT_A_CELL = -4,
};

/* A GPU's CPU affinity, such as 0-51,104-155. */
typedef struct {
    int64_t first, last; /* -1 if the row has none */
    int64_t run;         /* how many follow on from the first */
    int64_t second;      /* where the second run starts; 0 if there is none */
    int runs;
} Affinity;

typedef struct {
    Where where;
    int cells[MAX_CELLS]; /* a number of NVLinks, or a CELL_ value */
    int cell_count;
    Affinity cpus;
} Row;

typedef struct {
    Row rows[MAX_HOST_GPUS];
    int count;
    int64_t announced; /* GPUs in the header */
} Matrix;

/* The number after a prefix, as in GPU3 or NV18; -1 if the word is anything else. */
static int64_t number_after(const char *word, const char *prefix) {
    guint64 number;
    const size_t length = strlen(prefix);
    if (g_ascii_strncasecmp(word, prefix, length) != 0 ||
        !g_ascii_string_to_unsigned(word + length, 10, 0, UINT8_MAX, &number, NULL))
        return -1;
    return (int64_t)number;
}

static int cell_read(const char *word) {
    static const struct {
        const char *word;
        int cell;
    } paths[] = {{"X", CELL_SELF},    {"PIX", CELL_NEAR}, {"PXB", CELL_NEAR}, {"PHB", CELL_NEAR},
                 {"NODE", CELL_NEAR}, {"SYS", CELL_FAR},  {"SOC", CELL_FAR}};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        if (g_ascii_strcasecmp(word, paths[i].word) == 0)
            return paths[i].cell;
    const int64_t links = number_after(word, "NV");
    return links < 0 ? NOT_A_CELL : (int)links;
}

static Affinity affinity_read(const char *word) {
    const Affinity none = {.first = -1, .last = -1};
    Affinity cpus = none;
    for (char *end; word && g_ascii_isdigit(*word); word = *end == ',' ? end + 1 : NULL) {
        const int64_t from = g_ascii_strtoll(word, &end, 10);
        const int64_t to = *end == '-' ? g_ascii_strtoll(end + 1, &end, 10) : from;
        if (from <= cpus.last || to < from || to >= MAX_CORES)
            return none;
        if (cpus.runs == 0)
            cpus = (Affinity){.first = from, .run = to - from + 1};
        if (cpus.runs++ == 1)
            cpus.second = from;
        cpus.last = to;
    }
    return cpus;
}

/* The words of a line, without the underlining of the header, or the bars and blanks of a pasted table. */
static GPtrArray *line_words(char *line) {
    for (char *at = line; *at; at++) {
        if (at[0] == '[' && at > line && at[-1] == '\033')
            memset(at, ' ', strspn(at, "[0123456789;") + (at[strspn(at, "[0123456789;")] == 'm'));
        else if ((unsigned char)*at > 0x7f)
            *at = ' ';
    }
    GPtrArray *words = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    for (char *rest = NULL, *word; (word = strtok_r(rest ? NULL : line, " \t\r|\033", &rest));)
        g_ptr_array_add(words, word);
    return words;
}

static bool row_add(Matrix *matrix, int64_t gpu, char **words, Where where, GError **error) {
    if (gpu != matrix->count)
        return fail_at(error, where,
                       "expected the row of GPU%d, not GPU%d; the file must hold one host's matrix",
                       matrix->count, (int)gpu);
    if (gpu >= MAX_HOST_GPUS)
        return fail_at(error, where, "more GPUs than the limit of %d on a host", MAX_HOST_GPUS);
    Row *row = &matrix->rows[matrix->count++];
    row->where = where;
    for (; *words && cell_read(*words) != NOT_A_CELL && row->cell_count < MAX_CELLS; words++)
        row->cells[row->cell_count++] = cell_read(*words);
    row->cpus = affinity_read(*words);
    return true;
}

/* Bug reports often have the matrix of `nvidia-smi topo -p2p` too, whose first row also starts with X. */
static bool is_peer_status(const char *word) {
    static const char *const statuses[] = {"OK", "NS", "CNS", "GNS", "TNS", "DR", "U", NULL};
    return word && g_strv_contains(statuses, word);
}

/* A row is a GPU's name and then cells, after whatever a log has put at the start of the line. */
static bool line_read(Matrix *matrix, char *line, Where where, GError **error) {
    g_autoptr(GPtrArray) list = line_words(line);
    char **words = (char **)list->pdata;
    for (guint i = 0; i + 1 < list->len; i++) {
        const int64_t gpu = number_after(words[i], "GPU");
        if (gpu >= 0 && cell_read(words[i + 1]) != NOT_A_CELL)
            return is_peer_status(words[i + 2]) || row_add(matrix, gpu, &words[i + 1], where, error);
        if (gpu >= 0 && matrix->count == 0 && number_after(words[i + 1], "GPU") == gpu + 1)
            matrix->announced = gpu + 2;
    }
    return true;
}

static bool row_check(const Matrix *matrix, int gpu, GError **error) {
    const Row *row = &matrix->rows[gpu];
    const int wanted = MAX(matrix->count, matrix->rows[0].cell_count);
    if (row->cell_count != wanted)
        return fail_at(error, row->where, "the matrix is ragged: the row of GPU%d has %d cells, not %d", gpu,
                       row->cell_count, wanted);
    for (int other = 0; other < row->cell_count; other++) {
        if ((row->cells[other] == CELL_SELF) != (other == gpu))
            return fail_at(error, row->where, "the matrix is ragged: the X of GPU%d is not in its own column",
                           gpu);
        if (other < gpu && MAX(row->cells[other], 0) != MAX(matrix->rows[other].cells[gpu], 0))
            return fail_at(error, row->where, "the matrix is not symmetric between GPU%d and GPU%d", other,
                           gpu);
        if (other >= matrix->count && row->cells[other] > 0)
            return fail_at(error, row->where, "the matrix is cut off: GPU%d has links to a GPU with no row",
                           gpu);
    }
    return true;
}

static bool matrix_read(const char *text, Where file, Matrix *matrix, GError **error) {
    g_autofree char *copy = g_strdup(text);
    Where where = file;
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
        where.line++;
        if (!line_read(matrix, line, where, error))
            return false;
    }
    if (matrix->count == 0)
        return fail_at(error, file,
                       "neither hwloc XML (from `lstopo --of xml`) nor the matrix of `nvidia-smi topo -m`");
    if (matrix->announced > matrix->count)
        return fail_at(error, matrix->rows[matrix->count - 1].where,
                       "the matrix is cut off: its header has %d GPUs, and it has rows for %d",
                       (int)matrix->announced, matrix->count);
    for (int gpu = 0; gpu < matrix->count; gpu++)
        if (!row_check(matrix, gpu, error))
            return false;
    return true;
}

/* Whether every GPU has CPUs, and GPUs on different NUMA nodes have different ones. Old drivers print the
 * caller's own affinity for all. */
static bool affinities_usable(const Matrix *matrix) {
    for (int a = 0; a < matrix->count; a++) {
        if (matrix->rows[a].cpus.first < 0)
            return false;
        for (int b = 0; b < a; b++)
            if (matrix->rows[a].cells[b] == CELL_FAR &&
                matrix->rows[a].cpus.first == matrix->rows[b].cpus.first)
                return false;
    }
    return true;
}

/* These two number each GPU's NUMA node, and return how many nodes there are. */
static int64_t nodes_from_paths(const Matrix *matrix, int64_t *nodes) {
    int64_t count = 1;
    for (int a = 0; a < matrix->count; a++) {
        uint64_t far = 0;
        for (int b = 0; b < a; b++)
            far |= (uint64_t)(matrix->rows[a].cells[b] == CELL_FAR) << nodes[b];
        nodes[a] = __builtin_ctzll(~far);
        count = MAX(count, nodes[a] + 1);
    }
    return count;
}

static int64_t nodes_from_affinities(const Matrix *matrix, int64_t cores, int64_t *nodes) {
    /* Where nodes are equal runs of cores, those with no GPU can be counted too. */
    const int64_t run = MAX(matrix->rows[0].cpus.run, 1);
    bool in_runs = cores % run == 0;
    for (int a = 0; a < matrix->count; a++) {
        const Affinity *cpus = &matrix->rows[a].cpus;
        in_runs &= cpus->runs <= 2 && cpus->run == run && cpus->first % run == 0 && cpus->first < cores;
        nodes[a] = cpus->first / run;
    }
    if (in_runs)
        return cores / run;
    int64_t count = 0;
    for (int64_t done = -1, next;; done = next, count++) {
        next = INT64_MAX;
        for (int a = 0; a < matrix->count; a++)
            if (matrix->rows[a].cpus.first > done)
                next = MIN(next, matrix->rows[a].cpus.first);
        if (next == INT64_MAX)
            return count;
        for (int a = 0; a < matrix->count; a++)
            if (matrix->rows[a].cpus.first == next)
                nodes[a] = count;
    }
}

/* Linux numbers each core's second thread after all the first ones, so 0-51,104-155 tells of 104 cores. */
static int64_t cores_count(const Matrix *matrix, HostDraft *draft) {
    const Affinity *sample = &matrix->rows[0].cpus;
    if (sample->runs == 2 && sample->run > 1) {
        draft->type.threads_per_core = 2;
        return sample->second - sample->first;
    }
    int64_t cpus = 1;
    for (int a = 0; a < matrix->count; a++)
        cpus = MAX(cpus, matrix->rows[a].cpus.last + 1);
    draft_note_gap(draft, FACT_CORES, "names %d CPUs, which are taken as all the host's cores", (int)cpus);
    return cpus;
}

static void processors_infer(const Matrix *matrix, HostDraft *draft) {
    HostType *type = &draft->type;
    int64_t nodes[MAX_HOST_GPUS];
    const bool usable = affinities_usable(matrix);
    const int64_t cores = usable ? cores_count(matrix, draft) : 0;
    const int64_t node_count =
        usable ? nodes_from_affinities(matrix, cores, nodes) : nodes_from_paths(matrix, nodes);
    type->sockets = (int32_t)MIN(node_count, 2);
    for (int a = 0; a < matrix->count; a++)
        type->gpus[a].socket = (int32_t)(nodes[a] * type->sockets / node_count);
    if (node_count > 2)
        draft_note_gap(draft, FACT_SOCKETS, "has %d NUMA nodes, which are taken as 2 sockets",
                       (int)node_count);
    draft->host_cores = (int32_t)cores;
    if (usable)
        draft_spread_cores(draft);
    else
        draft_note_gap(draft, FACT_CORES, "gives no usable CPU affinity, so each socket has %d cores",
                       type->cores_per_socket);
}

bool nvidia_smi_read(const char *text, HostDraft *draft, GError **error) {
    g_autofree Matrix *matrix = g_new0(Matrix, 1);
    if (!matrix_read(text, draft->where, matrix, error))
        return false;
    HostType *type = &draft->type;
    type->gpu_count = matrix->count;
    for (int a = 0; a < matrix->count; a++) {
        gpu_from_name("NVIDIA GPU", &type->gpus[a]);
        for (int b = 0; b < matrix->count; b++)
            type->links[a][b] = (uint8_t)MAX(matrix->rows[a].cells[b], 0);
    }
    processors_infer(matrix, draft);
    draft_note_gap(draft, FACT_MEM, "gives no host memory, so it is unlimited");
    draft_note_gap(draft, FACT_GPU_MODEL, "names no GPU model, so requests for a model match none");
    draft_note_gap(draft, FACT_GPU_MEM, "gives no GPU memory");
    return true;
}
