/* `scheduler.skip: false` gives the same schedule, under every policy that is registered. */
#include "core/policy/registry.h"
#include "tests/reference/seeds.h"
#include "tests/support/support.h"

enum {
    MOST_DRAWS = 400 /* for each scenario that uses a policy */
};

static char *replaced(const char *yaml, const char *pattern, const char *replacement) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    return g_regex_replace_literal(regex, yaml, -1, 0, replacement, 0, NULL);
}

/* A policy that has a word is chosen by it. The others must come from the scenario's own keys. */
static char *scenario_for(const Policy *policy, uint32_t seed) {
    char *drawn = random_mixture(seed, WITH_CHANCE);
    if (policy->kind == POLICY_BY_KEYS)
        return drawn;
    g_autofree char *line = g_strdup_printf("^  %s: .*\n", registry_key(policy->kind));
    g_autofree char *choice =
        g_strdup_printf("scheduler:\n  %s: %s\n", registry_key(policy->kind), policy->word);
    g_autofree char *without = replaced(drawn, line, "");
    g_free(drawn);
    return replaced(without, "^scheduler:\n", choice);
}

/* The next such scenario from `*seed` on that loads and uses the policy. */
static char *next_scenario_with(const Policy *policy, uint32_t *seed) {
    for (int draw = 0; draw < MOST_DRAWS; draw++) {
        g_autofree char *yaml = scenario_for(policy, (*seed)++);
        g_autoptr(Trial) trial = contest_load(yaml, NULL);
        if (trial && scenario_uses(trial->scenario, policy))
            return g_steal_pointer(&yaml);
    }
    cr_assert_fail("no random scenario uses the policy %s: teach tests/reference/random_*.c its keys",
                   policy->word);
    return NULL;
}

Test(skipping, changes_no_schedule_under_any_policy) {
    uint32_t seed = seeds_first();
    for (const Policy *const *policy = registry_policies(); *policy; policy++)
        for (uint32_t i = 0; i < seeds_count() / 15; i++) {
            g_autofree char *yaml = next_scenario_with(*policy, &seed);
            seeds_check(yaml, contest_without_skipping);
        }
}

Test(skipping, changes_no_schedule_where_hosts_are_indexed) {
    for (uint32_t seed = seeds_first(); seed < seeds_first() + seeds_count() / 2; seed++) {
        g_autofree char *yaml = random_mixture(
            seed, WITH_CHANCE | (seed % 3 ? WITH_MORE_HOSTS : WITH_MANY_HOSTS | WITH_GPUS_ONLY));
        seeds_check(yaml, contest_without_skipping);
    }
}

/* It holds every other job until 300 s, and says so of `scope`. */
static Scope scope;

static Verdict hold_odd_jobs(G_GNUC_UNUSED void *state, const Demand *demand, Time now) {
    return demand->job % 2 && now < 300 * SECOND ? (Verdict){.reason = REASON_POLICY, .scope = scope}
                                                 : ADMITTED;
}

static char *describe_hold(G_GNUC_UNUSED void *state, G_GNUC_UNUSED JobId job,
                           G_GNUC_UNUSED const Verdict *verdict) {
    return g_strdup("its number is odd");
}

static uint32_t differences_under(const Policy *policy) {
    uint32_t differences = 0;
    for (uint32_t seed = 1, i = 0; i < 4; i++) {
        g_autofree char *yaml = next_scenario_with(policy, &seed);
        g_autoptr(Trial) trial = contest_load(yaml, NULL);
        g_autofree char *complaint = contest_without_skipping(trial, yaml);
        cr_assert(!complaint || strstr(complaint, "differ"), "%s", complaint);
        differences += complaint != NULL;
    }
    return differences;
}

Test(skipping, a_careless_policy_is_right_and_one_that_states_a_falsehood_is_found) {
    static const Policy odd = {.word = "odd",
                               .kind = POLICY_ADMISSION,
                               .help = "holds every other job",
                               .admit = hold_odd_jobs,
                               .describe = describe_hold};
    registry_add(&odd);
    scope = SCOPE_JOB;
    cr_assert_eq(differences_under(&odd), 0);
    scope = SCOPE_ALIKE;
    cr_assert_gt(differences_under(&odd), 0);
}
