#include "tests/sim/scenario/scenario_support.h"

#define TFVARS "cluster: {pools: {w: {tfvars: t.tfvars}}}\n"
#define MACHINESET "cluster: {pools: {m: {machineset: m.yaml}}}\n"
#define NODES "cluster: {nodes: n.csv}\n"

Test(tfvars, only_top_level_variables_count) {
    scratch_file("t.tfvars", "api_key = \"SECRET # [ \\\" {\"\r\n"
                             "key = <<-END\nworker_node_min_count = 1\n  END\n"
                             "/* worker_node_min_count = 2\n*/ tags = {\n  worker_node_min_count = 3\n}\n"
                             "// worker_node_min_count = 4\n"
                             "worker_node_min_count=\"5\" # static\nworker_node_max_count = 7\n"
                             "worker_node_instance_type = \"cx2-32x64\"\ncluster_prefix = \"lab\"\n"
                             "dedicated_host_enabled = true\ndedicated_host_placement = \"pack\"");
    g_autoptr(Scenario) scenario = scenario_of(TFVARS "queues: {q: {hosts: [lab-dh-1]}}\n");
    const Pool *pool = scenario->cluster.pools;
    cr_assert(pool->count == 7 && pool->elastic.max == 2 && pool->dedicated.count == 2);
    assert_hosts(scenario, scenario->queues[0].hosts, "w-4");
    g_autoptr(Scenario) varied =
        scenario_with(TFVARS, SETS("cluster.pools.w.count=2", "cluster.pools.w.dedicated=false",
                                   "cluster.pools.w.type.mem=1G"));
    cr_assert(varied->cluster.host_count == 4 && varied->cluster.pools->dedicated.count == 0);
    cr_assert(varied->cluster.types->mem_mib == 1024 && varied->cluster.hosts->ncpus == 16);
}

Test(tfvars, may_be_json) {
    scratch_file("t.tfvars.json", "{\"api_key\": \"SECRET\", \"worker_node_min_count\": 3}\n");
    g_autoptr(Scenario) scenario = scenario_of("cluster: {pools: {w: {tfvars: t.tfvars.json}}}\n");
    cr_assert_eq(scenario->cluster.host_count, 3);
    cr_assert_str_eq(scenario->cluster.types->name, "bx2-4x16");
}

Test(tfvars, faults_quote_nothing_else) {
    const struct {
        const char *text, *part;
    } rows[] = {
        {"a = 1\nSECRET\n", "t.tfvars:2: not a Terraform variable"},
        {"a = 1\nkeys = [\"SECRET\",\n", "t.tfvars:2: a bracket"},
        {"worker_node_instance_type = \"cx2-32x64\" key = \"SECRET\"\n", "must be a plain name"},
        {"worker_node_min_count = 3\nworker_node_max_count = 2\n",
         "t.tfvars:2: worker_node_max_count must be"},
        {"worker_node_min_count = 3\nworker_node_min_count = 2\n", "set twice"},
        {"worker_node_min_count = 3\ndedicated_host_enabled = perhaps\n", "true or false"},
        {"api_key = \"SECRET\"\n", "sets none of"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        scratch_file("t.tfvars", rows[i].text);
        assert_bad(TFVARS, rows[i].part);
    }
}

Test(machineset, gives_the_type_count_labels_and_autoscaling) {
    scratch_file("m.yaml",
                 "kind: List\nitems:\n- kind: MachineSet\n  metadata: {name: gpu}\n  spec:\n    replicas: 3\n"
                 "    template:\n      spec:\n        metadata:\n          labels:\n"
                 "            gpu.isf.ibm.com: ''\n            nvidia.com/gpu.workload.config: vm-vgpu\n"
                 "        providerSpec: {value: {vmSize: Standard_ND96isr_H100_v5}}\n"
                 "---\nkind: MachineAutoscaler\n"
                 "spec: {minReplicas: 1, maxReplicas: 5, scaleTargetRef: {name: gpu}}\n");
    g_autoptr(Scenario) scenario = scenario_of(MACHINESET);
    const Pool *pool = scenario->cluster.pools;
    cr_assert(pool->count == 5 && pool->elastic.max == 4 && pool->serves == SERVES_VGPUS && pool->cloud);
    cr_assert_eq(scenario->cluster.types->gpu_count, 8);
    cr_assert_null(host_label(scenario->cluster.hosts, "gpu.isf.ibm.com")->value);
}

Test(machineset, faults_quote_nothing_else) {
    const struct {
        const char *text, *part;
    } rows[] = {
        {"kind: Secret\ndata: SECRET\n", "has 0 objects of `kind: MachineSet`"},
        {"kind: MachineSet\nSECRET: 1\nSECRET: 2\n", "m.yaml:3: repeated key"},
        {"kind: MachineSet\nkey: \"SECRET\n", "not valid YAML"},
        {"kind: MachineSet\nspec: {replicas: SECRET}\n", "m.yaml:2: spec.replicas must be"},
        {"kind: MachineSet\nspec: {template: {spec: {providerSpec: {value: {key: SECRET}}}}}\n",
         "needs a type"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        scratch_file("m.yaml", rows[i].text);
        assert_bad(MACHINESET, rows[i].part);
    }
}

Test(node_list, keeps_the_file_s_order_and_shares_types) {
    scratch_file("n.csv", "sn,cpu_milli,memory_mib,gpu,model\nc,64000,262144,2,P100\nb,7500,1024,0,\n"
                          "a,64000,262144,2,P100\n");
    g_autoptr(Scenario) scenario = scenario_with(NODES, SETS("cluster.pools.nodes.price=2"));
    const Cluster *cluster = &scenario->cluster;
    assert_hosts(scenario, NULL, "c b a");
    cr_assert(cluster->type_count == 2 && cluster->pool_count == 1 && cluster->pools->price == 2);
    cr_assert(cluster->hosts[1].capacity[RESOURCE_CPU] == 7500 &&
              cluster->hosts[1].capacity[RESOURCE_MEM] == 1024);
    cr_assert(gpu_model_matches(cluster_host_type(cluster, 2)->gpus[1].model, "P100"));
}

Test(node_list, is_read_as_a_spreadsheet_saves_it) {
    scratch_file("n.csv",
                 "Our fleet\r\n\r\nHostname;CPUs;Memory (GB);GPUs;GPU Type;Rack\r\nh1;7,5;0,5;4;A100;r1\r\n");
    g_autoptr(Scenario) scenario = scenario_of(NODES);
    const Host *host = scenario->cluster.hosts;
    cr_assert(host->capacity[RESOURCE_CPU] == 7500 && host->capacity[RESOURCE_MEM] == 512);
    assert_contains(scenario->warnings.items[0], "'Rack' is not used");
}

Test(node_list, faults_have_their_line) {
    const struct {
        const char *text, *part;
    } rows[] = {
        {"name,gpus,model\na,1,T4\n", "n.csv:1: a node list needs a column `cpus`"},
        {"name,cpus\na,1\nb,many\n", "n.csv:3: cpus must be"},
        {"name,cpus\na,1\na,2\n", "n.csv:3: two nodes are named 'a'"},
        {"name,cpus,gpus\na,1,2\n", "n.csv:2: a node with GPUs needs their model"},
        {"name,cpus\na,1\nTotal,1\n", "n.csv:3: each row needs the name of one node"},
        {"name,cpus\n", "no nodes"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        scratch_file("n.csv", rows[i].text);
        assert_bad(NODES, rows[i].part);
    }
}
