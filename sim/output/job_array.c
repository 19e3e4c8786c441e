#include "sim/output/job_array.h"

#include <string.h>

typedef struct {
    const char *name;
    const char *directives; /* in which @SHARDS@ and @THREADS@ stand for those numbers */
    const char *index;      /* the variable that has an element's number */
    const char *submit;
} Scheduler;

static const Scheduler schedulers[] = {
    {"slurm",
     "#SBATCH --job-name=gpuqsim\n"
     "#SBATCH --array=1-@SHARDS@\n"
     "#SBATCH --cpus-per-task=@THREADS@\n"
     "#SBATCH --output=gpuqsim-%A-%a.log\n",
     "SLURM_ARRAY_TASK_ID", "sbatch FILE"},
    {"lsf",
     "#BSUB -J \"gpuqsim[1-@SHARDS@]\"\n"
     "#BSUB -n @THREADS@\n"
     "#BSUB -R \"span[hosts=1]\"\n"
     "#BSUB -o gpuqsim-%J-%I.log\n",
     "LSB_JOBINDEX", "bsub < FILE"},
};

/* No line of a word may start as a directive, so each line break is followed by `after_break`. */
static void append_quoted(GString *script, const char *before, const char *word, const char *after_break) {
    g_autofree char *quoted = g_shell_quote(word);
    g_autoptr(GString) lines = g_string_new(quoted);
    g_autofree char *line_break = g_strconcat("\n", after_break, NULL);
    g_string_replace(lines, "\n", line_break, 0);
    g_string_append_printf(script, "%s%s", before, lines->str);
}

static void append_word(GString *script, const char *before, const char *word) {
    append_quoted(script, before, word, "''");
}

static char *write_script(const ShardArray *array, const Scheduler *scheduler) {
    static const char *const in_comment = "# (a line break) ";
    g_autofree char *folder = g_get_current_dir();
    const size_t length = strlen(array->db) - (g_str_has_suffix(array->db, ".db") ? strlen(".db") : 0);
    g_autofree char *stem = g_strdup_printf("%.*s.shard-", (int)length, array->db);
    g_autofree char *shards = g_strdup_printf("%u", array->shards),
                    *threads = g_strdup_printf("%u", array->threads);
    GString *script = g_string_new("#!/bin/sh\n");
    g_string_append(script, scheduler->directives);
    g_string_replace(script, "@SHARDS@", shards, 0);
    g_string_replace(script, "@THREADS@", threads, 0);
    g_string_append_printf(script, "# Submit this with: %s\n# When every element has ended:\n",
                           scheduler->submit);
    append_quoted(script, "#   gpuqsim merge-db ", array->db, in_comment);
    append_quoted(script, " ", stem, in_comment);
    append_word(script, "*.db\nset -eu\ncd ", folder);
    g_string_append_printf(script, "\nshard=$%s\nexec", scheduler->index);
    for (const char *const *word = array->words; *word; word++)
        append_word(script, g_str_has_prefix(*word, "--") ? " \\\n    " : " ", *word);
    g_string_append_printf(script, " \\\n    --threads %s --shard \"$shard/%s\"", threads, shards);
    append_word(script, " --db ", stem);
    g_string_append(script, "\"$shard\".db\n");
    return g_string_free(script, false);
}

char *job_array_script(const ShardArray *array, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(schedulers); i++)
        if (g_ascii_strcasecmp(array->scheduler, schedulers[i].name) == 0)
            return write_script(array, &schedulers[i]);
    fail_at(error, (Where){"--emit", 0}, "\"%s\" is neither slurm nor lsf", array->scheduler);
    return NULL;
}
