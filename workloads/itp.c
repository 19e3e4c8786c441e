/* The traces of Microsoft's ITP clusters (Gu et al., ASPLOS 2023). */
#include "workloads/published.h"

static const Column columns[] = {{"job_id", FIELD_ID},
                                 {"submission_time", FIELD_SUBMIT},
                                 {"duration", FIELD_DURATION},
                                 {"num_gpu", FIELD_GPUS},
                                 {0}};

/* A table with more columns than these is read as the native CSV, which knows their names too. */
static bool itp_recognise(const Csv *csv) {
    static const char *const names[] = {"job_id", "submission_time", "duration", "num_gpu", NULL};
    return csv_column_count(csv) == G_N_ELEMENTS(names) - 1 && table_has_columns(csv, names);
}

static bool itp_read(Intake *intake, Csv *csv, GError **error) {
    return published_read(intake, csv, (Published){.columns = columns}, error);
}

const Format format_itp = {
    .name = "itp", .columns = columns, .recognise_table = itp_recognise, .read_table = itp_read};
