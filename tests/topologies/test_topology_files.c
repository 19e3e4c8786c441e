#include "tests/topologies/loading.h"

#define HEADER "\t\033[4mGPU0\tGPU1\tGPU2\tNIC0\tCPU Affinity\033[0m\n"
#define ROW0 "GPU0\t X \tNV4\tSYS\tPIX\t0-7,16-23\t0\n"
#define ROW1 "GPU1\tNV4\t X \tSYS\tPIX\t0-7,16-23\t0\n"
#define ROW2 "GPU2\tSYS\tSYS\t X \tSYS\t8-15,24-31\t1\n"

Test(nvidia_smi, gives_links_and_processors_and_asks_for_the_rest) {
    const char *path =
        scratch_file("t.txt", "$ nvidia-smi topo -m\r\n" HEADER ROW0 ROW1 ROW2 "\nGPU0 X OK OK\n");
    const Loaded bare = load(path);
    cr_assert(bare.type.sockets == 2 && bare.type.cores_per_socket == 8 && bare.type.threads_per_core == 2);
    cr_assert(bare.type.links[1][0] == 4 && bare.type.links[1][2] == 0);
    assert_sockets(&bare.type, "001");
    assert_contains(bare.warnings, "`gpu_model`");
    assert_contains(bare.warnings, "`mem`");
    g_autofree char *yaml = g_strdup_printf("{base: %s, gpu_model: A40, mem: 1T}", path);
    const Loaded whole = load(yaml);
    cr_assert_str_empty(whole.warnings);
    cr_assert(whole.type.gpus[2].mem_mib == 49152 && whole.type.gpus[2].socket == 1);
}

Test(nvidia_smi, finds_sockets_with_no_gpu_or_no_affinity) {
    const HostType one_side =
        load(scratch_file("a.txt", "GPU0 X PHB 12-23,36-47\nGPU1 PHB X 12-23,36-47\n")).type;
    cr_assert(one_side.sockets == 2 && one_side.cores_per_socket == 12);
    assert_sockets(&one_side, "11");
    const Loaded old = load(scratch_file("b.txt", "GPU0 X SOC 3-3\nGPU1 SOC X 3-3\n"));
    assert_sockets(&old.type, "01");
    assert_contains(old.warnings, "`cores_per_socket`");
}

Test(nvidia_smi, correcting_the_sockets_keeps_the_cores) {
    const char *path = scratch_file("a.txt", "GPU0 X SYS 0-15,64-79\nGPU1 SYS X 48-63,112-127\n");
    const Loaded guessed = load(path);
    cr_assert(guessed.type.sockets == 2 && guessed.type.cores_per_socket == 32);
    assert_contains(guessed.warnings, "has 4 NUMA nodes");
    g_autofree char *yaml = g_strdup_printf("{base: %s, sockets: 1}", path);
    cr_assert_eq(load(yaml).type.cores_per_socket, 64);
}

Test(nvidia_smi, refuses_a_damaged_matrix) {
    assert_fails(scratch_file("a.txt", HEADER ROW0 "GPU1\tNV4\t X \n" ROW2), "a.txt:3: the matrix is ragged");
    assert_fails(scratch_file("b.txt", HEADER ROW0 ROW1), "b.txt:3: the matrix is cut off");
    assert_fails(scratch_file("c.txt", "GPU0 X NV1\nGPU1 NV2 X\n"), "c.txt:2: the matrix is not symmetric");
    assert_fails(scratch_file("d.txt", HEADER ROW0 ROW1 ROW2 ROW0), "one host's matrix");
    assert_fails(scratch_file("e.txt", "hello\n"), "neither hwloc XML");
}

static void object_open(GString *xml, const char *type, int index, int cpus, int nodes, const char *more) {
    g_string_append_printf(
        xml,
        "<object type=\"%s\" os_index=\"%d\" cpuset=\"0x%x\" complete_cpuset=\"0x%x\" nodeset=\"0x%x\" "
        "complete_nodeset=\"0x%x\" %s>\n",
        type, index, cpus, cpus, nodes, nodes, more);
}

/* Two sockets, each with 1 GiB, a core of two threads, a video chip and a V100. GPU 0 is on socket 1. */
static const char *machine_file(const char *name, const char *version, const char *distances) {
    g_autoptr(GString) xml = g_string_new(NULL);
    g_string_printf(xml, "<?xml version=\"1.0\"?>\n<topology version=\"%s\">\n", version);
    object_open(xml, "Machine", 0, 0xf, 3, "");
    for (int s = 0; s < 2; s++) {
        object_open(xml, "Package", s, 3 << 2 * s, 1 << s, "");
        object_open(xml, "NUMANode", s, 3 << 2 * s, 1 << s, "local_memory=\"1073741824\"/");
        object_open(xml, "Core", s, 3 << 2 * s, 1 << s, "");
        object_open(xml, "PU", 2 * s, 1 << 2 * s, 1 << s, "/");
        object_open(xml, "PU", 2 * s + 1, 2 << 2 * s, 1 << s, "/");
        g_string_append_printf(xml,
                               "</object>\n<object type=\"PCIDev\" pci_busid=\"0000:%d1:00.0\" "
                               "pci_type=\"0300 [1a03:2000] [0000:0000] 00\"/>\n"
                               "<object type=\"PCIDev\" gp_index=\"20%d\" pci_busid=\"0000:%d2:00.0\" "
                               "pci_type=\"0680 [10de:1ac2] [0000:0000] 00\"/>\n"
                               "<object type=\"PCIDev\" pci_busid=\"0000:%d3:00.0\" pci_type=\"0302 "
                               "[10de:1db1] [0000:0000] 00\">\n"
                               "<object type=\"OSDev\" gp_index=\"10%d\" name=\"nvml%d\" osdev_type=\"1\"/>\n"
                               "<object type=\"OSDev\" name=\"cuda%d\" osdev_type=\"5\"><info "
                               "name=\"CUDAGlobalMemorySize\" value=\"16384000\"/></object>\n"
                               "</object></object>\n",
                               s, s, s, s, s, 1 - s, s);
    }
    g_string_append_printf(xml, "</object>\n%s</topology>\n", distances);
    return scratch_file(name, xml->str);
}

Test(hwloc, gives_processors_memory_and_gpus_in_the_drivers_order) {
    const Loaded loaded = load(machine_file("m.xml", "2.0", ""));
    const HostType *type = &loaded.type;
    cr_assert(type->sockets == 2 && type->cores_per_socket == 1 && type->threads_per_core == 2);
    cr_assert(type->mem_mib == 2048 && type->gpus[0].mem_mib == 16000);
    cr_assert_str_eq(type->gpus[0].model, "Tesla V100-SXM2-16GB");
    assert_sockets(type, "10");
    assert_contains(loaded.warnings, "`links`");
}

Test(hwloc, counts_direct_links_and_those_through_switches) {
    const char *direct =
        "<distances2 type=\"OSDev\" nbobjs=\"2\" kind=\"9\" name=\"NVLinkBandwidth\" indexing=\"gp\">"
        "<indexes length=\"8\">100 101 </indexes><u64values length=\"16\">0 75000 75000 0 "
        "</u64values></distances2>";
    const char *switched = "<distances2hetero nbobjs=\"4\" kind=\"25\" name=\"NVLinkBandwidth\">"
                           "<indexes length=\"42\">OSDev:100 OSDev:101 PCIDev:200 PCIDev:201 </indexes>"
                           "<u64values length=\"52\">0 0 150000 0 0 0 0 150000 150000 0 0 0 0 150000 0 0 "
                           "</u64values></distances2hetero>";
    cr_assert_eq(load(machine_file("a.xml", "2.0", direct)).type.links[0][1], 3);
    const Loaded loaded = load(machine_file("b.xml", "3.0", switched));
    cr_assert_eq(loaded.type.links[1][0], 6);
    cr_assert_str_empty(loaded.warnings);
}

/* hwloc 2.9 aborts on a set that starts with a comma. A later one may refuse it, or read it. */
Test(hwloc, a_crash_of_hwloc_refuses_the_file) {
    g_autoptr(GString) xml = g_string_new(scratch_read(machine_file("m.xml", "2.0", "")));
    cr_assert_eq(g_string_replace(xml, " cpuset=\"0xf", " cpuset=\",0xf", 1), 1);
    const Loaded loaded = try_load(scratch_file("comma.xml", xml->str));
    if (*loaded.error)
        assert_contains(loaded.error, "lstopo --of xml");
    else
        cr_assert_eq(loaded.type.sockets, 2);
}

Test(hwloc, refuses_damaged_xml_and_never_describes_this_machine) {
    g_autofree char *half = g_strndup(scratch_read(machine_file("m.xml", "2.0", "")), 400);
    assert_fails(scratch_file("cut.xml", half), "the XML is damaged or cut off");
    assert_fails(scratch_file("other.xml", "<html></html>"), "other.xml: hwloc cannot read");
    assert_fails(scratch_file("empty.xml", ""), "empty.xml");
    assert_fails(machine_file("vast.xml", "2.0",
                              "<distances2 type=\"OSDev\" nbobjs=\"200000\" kind=\"9\" "
                              "name=\"NVLinkBandwidth\" indexing=\"gp\"/>"),
                 "vast.xml: ");
    assert_fails(
        scratch_file("bare.xml",
                     "<topology version=\"2.0\">\n<object type=\"Machine\" cpuset=\"0x1\"/></topology>"),
        "bare.xml:2");
}

Test(topology_files, real_machines_are_as_published) {
    const struct {
        const char *file, *sockets;
        int gib, first_link, last_link; /* the links are from GPU 0 */
    } machines[] = {
        {"hwloc/dgx2-v2.xml", "0000000011111111", 1510, 6, 6},
        {"hwloc/dgx2-v3.xml", "0000000011111111", 1510, 6, 6},
        {"hwloc/power8-minsky-v2.xml", "0011", 127, 2, 0},
        {"hwloc/sierra-ac922-v1.xml", "0011", 255, 0, 0},
        {"hwloc/sd665-4xh200-nvml-v2.xml", "0011", 1511, 6, 6},
        {"hwloc/aws-p3dn-24xl-v2.xml", "00001111", 747, 0, 0},
        {"hwloc/westmere-pci-only-v2.xml", "011", 35, 0, 0},
        {"hwloc/chimera-mixed-v1.xml", "00", 125, 0, 0},
        {"hwloc/tioga-mi250x-v2.xml", "00000000", 503, 1, 1},
        {"hwloc/tuolumne-mi300a-cpx-v2.xml", "0123", 501, 1, 1},
        {"nvidia-smi/dgx-a100-tabs.txt", "00001111", 0, 12, 12},
        {"nvidia-smi/dgx1-p100-fused-header.txt", "00001111", 0, 1, 0},
        {"nvidia-smi/pcie-8gpu-switches.txt", "00001111", 0, 0, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++) {
        g_autofree char *name = g_build_filename("data/topologies", machines[i].file, NULL);
        const HostType type = load(shared_path(name)).type;
        assert_sockets(&type, machines[i].sockets);
        cr_assert_eq(type.mem_mib == UNLIMITED ? 0 : type.mem_mib / 1024, machines[i].gib, "%s", name);
        cr_assert_eq(type.links[0][1], machines[i].first_link, "%s", name);
        cr_assert_eq(type.links[0][type.gpu_count - 1], machines[i].last_link, "%s", name);
    }
}
