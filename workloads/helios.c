/* SenseTime's Helios traces (Hu et al., SC 2021). Their `queue` column is the wait in seconds; the queue is
 * `vc`. */
#include "workloads/published.h"

static const Column columns[] = {
    {"job_id", FIELD_ID},     {"user", FIELD_USER},          {"vc", FIELD_QUEUE},
    {"gpu_num", FIELD_GPUS},  {"cpu_num", FIELD_CPUS},       {"node_num", FIELD_HOSTS},
    {"state", FIELD_OUTCOME}, {"submit_time", FIELD_SUBMIT}, {"start_time", FIELD_START},
    {"end_time", FIELD_END},  {"duration", FIELD_DURATION},  {0}};

static bool helios_recognise(const Csv *csv) {
    static const char *const names[] = {"vc", "gpu_num", "submit_time", NULL};
    return table_has_columns(csv, names);
}

static bool helios_read(Intake *intake, Csv *csv, GError **error) {
    return published_read(intake, csv, (Published){.columns = columns, .misnamed = FIELD_BIT(FIELD_QUEUE)},
                          error);
}

const Format format_helios = {
    .name = "helios", .columns = columns, .recognise_table = helios_recognise, .read_table = helios_read};
