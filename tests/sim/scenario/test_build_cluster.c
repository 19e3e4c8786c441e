#include "tests/sim/scenario/scenario_support.h"

#include <math.h>

Test(pools, hosts_are_static_then_added_in_time_order_then_elastic) {
    g_autoptr(Scenario) scenario = scenario_of(
        "cluster:\n  pools:\n    g: {type: dgx-h100, names: ['h[09-10]'], elastic: {max: 1, boot: 1m}}\n"
        "    c: {type: {cores_per_socket: 4}}\n"
        "  events: [{at: 2d, add: g}, {at: 1d, add: g, count: 2}]\n"
        "queues: {own: {hosts: [g], elastic: false}}\n");
    const Cluster *cluster = &scenario->cluster;
    const Time joins[] = {0, 0, DAY, DAY, 2 * DAY, 0, 0};
    assert_hosts(scenario, NULL, "h09 h10 g-2 g-3 g-4 g-5 c-0");
    for (HostId host = 0; host < cluster->host_count; host++)
        cr_assert(cluster->hosts[host].joins == joins[host] && cluster->hosts[host].elastic == (host == 5));
    const Elastic *elastic = &cluster->pools[0].elastic;
    cr_assert(elastic->boot == MINUTE && elastic->idle == 10 * MINUTE && elastic->after == 0);
    assert_hosts(scenario, scenario->queues[0].hosts, "h09 h10 g-2 g-3 g-4");
}

Test(pools, a_flag_s_count_cuts_or_extends_the_names) {
    const char *yaml = "cluster: {pools: {g: {type: dgx-1, names: [a, b]}}}\n";
    g_autoptr(Scenario) fewer = scenario_with(yaml, SETS("cluster.pools.g.count=1"));
    g_autoptr(Scenario) more = scenario_with(yaml, SETS("cluster.pools.g.count=3"));
    assert_hosts(fewer, NULL, "a");
    assert_hosts(more, NULL, "a b g-2");
    assert_bad("cluster: {pools: {g: {type: dgx-1, names: [a, b], count: 3}}}\n", "count of 3 but 2 names");
}

Test(pools, slots_follow_define_ncpus_and_equal_descriptions_are_one_type) {
    const char *yaml = "cluster: {pools: {a: {type: dgx-1}, b: {type: {base: dgx-1}, slots: 3}}}\n";
    const struct {
        const char *set;
        Amount slots;
    } rows[] = {{"cluster.define_ncpus=procs", 2}, {"seed=1", 40}, {"cluster.define_ncpus=threads", 80}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Scenario) scenario = scenario_with(yaml, SETS(rows[i].set));
        const Host *hosts = scenario->cluster.hosts;
        cr_assert_eq(hosts[0].capacity[RESOURCE_CPU], rows[i].slots * MILLI);
        cr_assert(hosts[1].capacity[RESOURCE_CPU] == 3 * MILLI && hosts[1].ncpus == rows[i].slots);
        cr_assert_eq(scenario->cluster.type_count, 1);
    }
}

Test(pools, a_host_s_own_keys_lie_on_its_pool_s) {
    g_autoptr(Scenario) scenario = scenario_of(
        "cluster:\n  pools: {n: {type: dgx-1, count: 3, slots: 8, labels: [spot, rack=r1], resources: "
        "{scratch: 5}}}\n"
        "  hosts:\n    'n-[1-2]': {labels: {rack: r2, big: }, window: 19:00-7:00, resources: {nic: 0.5}}\n"
        "    n-2: {slots: auto, affinity: false, labels: {spot: false}}\n  resources: {license: 10}\n");
    const Cluster *cluster = &scenario->cluster;
    const Host *hosts = cluster->hosts;
    cr_assert_str_eq(host_label(&hosts[0], "rack")->value, "r1");
    cr_assert_str_eq(host_label(&hosts[2], "rack")->value, "r2");
    cr_assert(!host_label(&hosts[0], "big") && !host_label(&hosts[1], "big")->value);
    cr_assert(host_label(&hosts[1], "spot") && !host_label(&hosts[2], "spot"));
    cr_assert(hosts[1].capacity[RESOURCE_CPU] == 8 * MILLI && hosts[2].capacity[RESOURCE_CPU] == 40 * MILLI);
    cr_assert(hosts[1].affinity && !hosts[2].affinity && !hosts[0].window && hosts[2].window);
    const uint32_t nic = cluster_resource(cluster, "nic"), license = cluster_resource(cluster, "license");
    cr_assert(hosts[0].capacity[nic] == 0 && hosts[2].capacity[nic] == 500);
    cr_assert_eq(hosts[2].capacity[cluster_resource(cluster, "scratch")], 5000);
    cr_assert(cluster->resources[license].shared && cluster->resources[license].stock == 10000);
    cr_assert(scenario->policy.methods[nic] == PER_HOST && scenario->policy.methods[license] == PER_JOB);
}

Test(pools, a_purchase_is_spread_over_its_hours_and_an_unknown_price_is_not_zero) {
    g_autoptr(Scenario) scenario =
        scenario_of("cluster:\n  pools:\n    a: {type: dgx-h100}\n"
                    "    b: {type: dgx-h100, purchase: {price: 350400, years: 4}}\n"
                    "    c: {type: dgx-h100, purchase: {price: 8760, years: 0.5}, price: 1}\n"
                    "    d: {type: p5.48xlarge}\n");
    const Pool *pools = scenario->cluster.pools;
    cr_assert(isnan(pools[0].price) && !pools[0].cloud);
    cr_assert(pools[1].price == 10 && pools[2].price == 3);
    cr_assert(pools[3].price > 0 && pools[3].cloud);
}

Test(hosts, groups_nest_in_any_order_and_removals_come_last) {
    g_autoptr(Scenario) scenario =
        scenario_of("cluster:\n  pools: {a: {type: dgx-1, count: 3}, b: {type: dgx-1, names: [x1, x2]}}\n"
                    "  host_groups: {outer: [~inner, a, 'x*'], inner: ['a-[1-9]'], nobody: []}\n"
                    "queues: {p: {hosts: [outer]}, q: {hosts: [~a]}, r: {hosts: [nobody]}}\n");
    assert_hosts(scenario, scenario->queues[0].hosts, "a-0 x1 x2");
    assert_hosts(scenario, scenario->queues[1].hosts, "x1 x2");
    assert_hosts(scenario, scenario->queues[2].hosts, "");
}

Test(hosts, a_range_of_groups_takes_in_those_defined_later) {
    g_autoptr(Scenario) scenario =
        scenario_with(TWO_HOSTS "queues: {q: {hosts: [both]}}\n",
                      SETS("cluster.host_groups={rack1: [n-0], both: ['rack[1-2]'], rack2: [n-1]}"));
    assert_hosts(scenario, scenario->queues[0].hosts, "n-0 n-1");
}

Test(hosts, faults_are_refused) {
    const struct {
        const char *set, *part;
    } rows[] = {
        {"queues.q.hosts=[n-3]", "'n-3' names no host"},
        {"queues.q.hosts=['n-[2-1]']", "rising range"},
        {"cluster.hosts.m.slots=1", "'m' names no host"},
        {"cluster.host_groups={a: [b], b: [a]}", "holds itself"},
        {"cluster.host_groups.n-0=[n-1]", "of a host and of a host group"},
        {"cluster.pools.m={type: dgx-1, names: [n-1]}", "two hosts are named 'n-1'"},
        {"cluster.pools.all={type: dgx-1}", "cannot name hosts"},
        {"cluster.pools.n.names=['a:b']", "cannot name hosts"},
        {"cluster.pools.n.names=['h[1-999999]']", "limit of 200000 hosts"},
        {"cluster.pools.n.elastic=199999", "limit of 200000 hosts"},
        {"cluster.pools.n.window=night", "not a window"},
        {"cluster.resources.mem=1", "no consumable"},
        {"cluster.events=[{at: 1, down: m-0}]", "did you mean 'n-0'?"},
        {"cluster.events=[{at: 1, down: []}]", "names no host"},
        {"cluster.events=[{at: 1, add: m}]", "no pool is named 'm'"},
        {"cluster.events=[{at: 1, add: n, for: 1h}]", "goes only with"},
        {"cluster.events=[{at: 1}]", "exactly one of"},
        {"cluster.events=[{down: n}]", "needs 'at'"},
        {"cluster.events=[{at: 2026-03-04, down: n}]", "the workload has none"},
        {"measure={from: 2h, to: 1h}", "later than"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_bad_with(TWO_HOSTS, SETS(rows[i].set), rows[i].part);
}

Test(events, dates_count_from_the_origin_and_what_is_before_it_is_cut_off) {
    const Workload workload = {.dated = true,
                               .origin = 1772618400 * SECOND}; /* Wednesday 2026-03-04, 10:00 */
    g_autoptr(Scenario) scenario = scenario_try(
        "cluster:\n  pools: {n: {type: dgx-1, elastic: 1}}\n  events:\n"
        "    - {at: 2026-03-04T09:00, down: n-0, for: 3h}\n    - {at: 2026-03-01, down: n, for: 1h}\n"
        "    - {at: 2026-03-05, stockout: n}\nmeasure: {from: 1h, to: 2026-03-06 10:00}\n",
        NULL, &workload, NULL);
    const ClusterEvent *events = scenario->cluster.events;
    cr_assert_eq(scenario->cluster.event_count, 2);
    cr_assert(events[0].kind == EVENT_DOWN && events[0].from == 0 && events[0].to == 2 * HOUR);
    cr_assert(events[1].kind == EVENT_STOCKOUT && events[1].from == 14 * HOUR && events[1].to == NEVER);
    cr_assert(scenario->measure.from == HOUR && scenario->measure.to == 2 * DAY);
    cr_assert_eq(scenario->week_phase, 3 * DAY + 10 * HOUR);
}

Test(pools, an_swf_header_stands_in_for_a_cluster) {
    g_autoptr(Scenario) scenario = scenario_try("", NULL, &(Workload){.max_procs = 100}, NULL);
    assert_hosts(scenario, scenario->queues[0].hosts, "swf-0");
    cr_assert_eq(scenario->cluster.hosts[0].capacity[RESOURCE_CPU], 100 * MILLI);
}

Test(mig, a_layout_is_put_at_legal_positions) {
    /* The 3g cannot take its lowest start: the two 2g and it would need slices 0-3 twice, or start at 6. */
    g_autoptr(Scenario) scenario =
        scenario_with(TWO_HOSTS, SETS("cluster.pools.n.mig=[2g.20gb, 3g.40gb, 2g.20gb]"));
    const Pool *pool = scenario->cluster.pools;
    const MigInstance expected[] = {{2, 0x03}, {2, 0x0c}, {3, 0xf0}};
    cr_assert(pool->mig == MIG_STATIC && pool->mig_instance_count == 3);
    cr_assert_arr_eq(pool->mig_instances, expected, sizeof expected);
    assert_bad_with(TWO_HOSTS, SETS("cluster.pools.n.mig=[3g.40gb, 3g.40gb, 1g.10gb]"), "legal positions");
    assert_bad_with(TWO_HOSTS, SETS("cluster.pools.n.mig=[4g.40gb, 4g.40gb]"), "7 compute slices");
    assert_bad_with(TWO_HOSTS, SETS("cluster.pools.n.mig=[3g.20gb]"), "not a MIG profile");
    assert_bad("cluster: {pools: {n: {type: dgx-1, mig: dynamic}}}\n", "no GPU of pool 'n' has MIG");
}

static void assert_dealt(const char *const *sets, const char *expected, size_t warnings) {
    g_autoptr(Scenario) scenario =
        scenario_with("cluster: {pools: {w: {type: cx2-32x64, count: 10, dedicated: true}}}\n", sets);
    g_autoptr(GString) dealt = g_string_new(NULL);
    for (HostId host = 0; host < scenario->cluster.host_count; host++) {
        const uint32_t dedicated = scenario->cluster.hosts[host].dedicated;
        g_string_append_c(dealt, dedicated == NO_ID ? '-' : (char)('0' + dedicated));
    }
    cr_assert_str_eq(dealt->str, expected);
    cr_assert_eq(scenario->warnings.count, warnings);
}

Test(dedicated, instances_are_dealt_as_in_ibm_s_example) {
    assert_dealt(NULL, "0120120120", 0);
    assert_dealt(SETS("cluster.pools.w.dedicated=pack", "cluster.pools.w.elastic=2"), "0000111122--", 0);
    assert_dealt(SETS("cluster.pools.w.count=9"), "012012012", 1); /* IBM's 9 * 32 / 152 rounds up to 2 */
    assert_dealt(SETS("cluster.pools.w.dedicated=false"), "----------", 0);
    assert_dealt(SETS("cluster.pools.w.count=3", "cluster.events=[{at: 1d, add: w, count: 4}]"), "0001011",
                 0);
    assert_dealt(SETS("cluster.pools.w={type: gx3-16x80x1l4, count: 4}",
                      "cluster.pools.w.dedicated.profile={vcpus: 152, mem: 608G, gpus: 2}"),
                 "0101", 0);
}

Test(dedicated, an_instance_needs_a_profile_that_holds_it) {
    const char *yaml = "cluster: {pools: {w: {type: cx2-32x64, dedicated: true}}}\n";
    assert_bad_with(yaml, SETS("cluster.pools.w.type=gx3d-160x1792x8h100"),
                    "s.yaml:1: IBM lists no dedicated-host");
    assert_bad_with(yaml, SETS("cluster.pools.w.dedicated.profile=bx2-host-152x608"), "only its own class");
    assert_bad_with(yaml, SETS("cluster.pools.w.dedicated.profile=cx2-host"), "did you mean");
    assert_bad_with(yaml, SETS("cluster.pools.w.dedicated.profile={vcpus: 16}"), "too few");
}
