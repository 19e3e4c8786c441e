#include "sim/study/compare.h"
#include "tests/support/support.h"

/* No job waits, so the mean completion time is the mean duration: 100 s, against 150 s. */
static const char scenario[] =
    "cluster: {pools: {n: {type: {cores_per_socket: 64}}}}\n"
    "workload: {generate: {jobs: 30, interarrival: 1, cpus: 1, gpus: 0, duration: 1}}\n";
static const char vary[] = "workload.generate.duration=[{exponential: 100}, {uniform: {min: 0, max: 300}}]";
#define TRUE_DIFFERENCE 50

static bool interval_covers(int seed) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Settings) settings = settings_load(
        &(SettingsInput){.path = "s.yaml", .text = scenario, .seed = text_printf("%d", seed).text}, &error);
    cr_assert(settings, "%s", error->message);
    g_autoptr(GPtrArray) axes = g_ptr_array_new_with_free_func((GDestroyNotify)axis_free);
    g_ptr_array_add(axes, axis_parse(vary, NULL));
    const StudyInput input = {.sources = &(VariantSource){.settings = settings},
                              .source_count = 1,
                              .axes = axes,
                              .metrics = (const char *const[]){"jct_s.mean", NULL},
                              .replications = 4,
                              .threads = 1};
    g_autoptr(Study) study = study_new(&compare_kind, &input);
    g_autoptr(json_t) result = compare_conduct(study, &error);
    cr_assert(result, "%s", error->message);
    return json_at(result, "comparisons.0.ci95.0") <= TRUE_DIFFERENCE &&
           TRUE_DIFFERENCE <= json_at(result, "comparisons.0.ci95.1");
}

/* Of 400 intervals 380 should cover it, give or take 4.4. With the normal's 1.96 in place of t, 342 would. */
Test(compare, intervals_cover_a_known_difference_95_times_in_100) {
    int covered = 0;
    for (int seed = 1; seed <= 400; seed++)
        covered += interval_covers(seed);
    cr_assert(covered >= 367 && covered <= 393, "%d of 400", covered);
}
