/* Shanghai AI Laboratory's Acme traces (Hu et al., NSDI 2024). Their `queue` column is the wait in seconds.
 * In the Kalos log `duration` includes that wait, so a job's run is taken from its start and end. */
#include "workloads/published.h"

static const Column columns[] = {{"job_id", FIELD_ID},          {"user", FIELD_USER},
                                 {"gpu_num", FIELD_GPUS},       {"cpu_num", FIELD_CPUS},
                                 {"node_num", FIELD_HOSTS},     {"state", FIELD_OUTCOME},
                                 {"submit_time", FIELD_SUBMIT}, {"start_time", FIELD_START},
                                 {"end_time", FIELD_END},       {0}};

static bool acme_recognise(const Csv *csv) {
    static const char *const names[] = {"gpu_num", "node_num", "submit_time", "start_time", "end_time", NULL};
    return table_has_columns(csv, names);
}

/* Kalos may give the end of a job that failed or was stopped only in a column of its own. */
static bool find_end(const Layout *layout, const Slice *cells, Record *record, const void *data,
                     GError **error) {
    for (const int *place = data; place < (const int *)data + 2; place++)
        if (*place >= 0 && !record_has(record, FIELD_END) &&
            !record_parse_number(record, FIELD_END, cells[*place].text, csv_notation(layout->csv), error))
            return false;
    return true;
}

static bool acme_read(Intake *intake, Csv *csv, GError **error) {
    const int other_ends[] = {csv_column(csv, "fail_time"), csv_column(csv, "stop_time")};
    const Published table = {.columns = columns,
                             .misnamed = FIELD_BIT(FIELD_QUEUE) | FIELD_BIT(FIELD_DURATION),
                             .hook = find_end,
                             .data = other_ends};
    return published_read(intake, csv, table, error);
}

const Format format_acme = {
    .name = "acme", .columns = columns, .recognise_table = acme_recognise, .read_table = acme_read};
