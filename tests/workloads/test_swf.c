#include "tests/workloads/loading.h"

Test(swf, rows_are_jobs_or_are_counted) {
    const char *csv = "id,user,project,queue,submit,duration,limit,cpus,start,max_procs\n"
                      "1,3,4,2,0,100,60,8,5,64\n"
                      "4,,,,30,7.5,,2,,\n";
    g_autofree char *wanted =
        g_strconcat(csv, "1 part of a job that has a row of its own\n1 no run time\n1 no processors\n", NULL);
    assert_loads_as(trace("; MaxNodes: 16\n; MaxProcs: 64\n"
                          " 1  0  5 100  4 9.25 -1  8 60 -1 1  3  4 -1  2 -1 -1 -1\n"
                          " 1  0  5  40  4   -1 -1  8 60 -1 2  3  4 -1  2 -1 -1 -1\n"
                          " 2 10  0   0  4   -1 -1  4 60 -1 5  3  4 -1  2 -1 -1 -1\n\n"
                          " 3 20  0  10 -1   -1 -1 -1 60 -1 1  3  4 -1  2 -1 -1 -1\n"
                          " 4 30 -1 7.5  2   -1 -1 -1 -1 -1 1 -1 -1 -1 -1 -1 -1 -1"),
                    wanted);
    assert_loads_as(trace(csv), csv);
}

Test(swf, tabs_and_huge_numbers_take_the_careful_path) {
    assert_loads_as(
        trace("; MaxProcs: 4\n7\t1.5\t-1\t2\t3\t-1\t-1\t-1\t-1\t-1\t1\t-1\t-1\t-1\t-1\t-1\t-1\t-1 ; note\n"),
        "id,submit,duration,cpus,max_procs\n7,1.5,2,3,4\n");
    assert_load_fails(trace("1 18446744073709551617 0 1 1 -1 -1 -1 -1 -1 1 1 1 -1 -1 -1 -1 -1\n"),
                      "t:1: field 2");
}

Test(swf, the_machine_may_be_given_in_nodes) {
    g_autoptr(Workload) workload =
        load(trace("; MaxNodes: 16\n1 0 0 1 1 -1 -1 -1 -1 -1 1 1 1 -1 -1 -1 -1 -1\n"));
    cr_assert_eq(workload->max_procs, 16);
}

Test(swf, bad_rows_are_refused) {
    assert_load_fails(trace("; MaxProcs: 4\n1 0 0 1 1 -1\n"), "t:2: the row has 6 of the 18 fields");
    assert_load_fails(trace("; MaxProcs: 4\n1 0 0 nan 1 -1 -1 -1 -1 -1 1 1 1 -1 -1 -1 -1 -1\n"),
                      "t:2: field 4 is 'nan'");
    assert_load_fails(trace("1 -7 0 1 1 -1 -1 -1 -1 -1 1 1 1 -1 -1 -1 -1 -1\n"),
                      "t:1: the submit time is negative");
    assert_load_fails(trace("1 0 0 1e14 1 -1 -1 -1 -1 -1 1 1 1 -1 -1 -1 -1 -1\n"), "past the limit");
    assert_load_fails(trace_with("submit,duration\n0,1\n", "format: swf"),
                      "t:1: field 1 is 'submit,duration'");
}

Test(swf, a_machine_size_with_a_thousands_mark_is_not_cut_short) {
    static const char *const sizes[] = {"1,024", "1.024", "1 024", "1'024"};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autofree char *text =
            g_strdup_printf("; MaxProcs: %s\n1 0 0 1 1 -1 -1 -1 -1 -1 1 1 1 -1 -1 -1 -1 -1\n", sizes[i]);
        assert_load_fails(trace(text), "t:1: MaxProcs: must be written in plain digits");
    }
}

Test(swf, numbers_of_any_length_and_blanks_after_a_row_are_read) {
    assert_loads_as(trace("; MaxProcs: 4\n123456789012 12345678 -1 123456789 3 -1 -1 -1 1234567 -1 1 -1 -1 "
                          "-1 -1 -1 -1 -1  \n"),
                    "id,submit,duration,limit,cpus,max_procs\n123456789012,12345678,123456789,1234567,3,4\n");
}

#define ROW "1 60 -1 1 1 -1 -1 -1 -1 -1 1 -1 -1 -1 -1 -1 -1 -1"

Test(swf, further_columns_are_passed_over_but_a_further_row_is_not) {
    assert_loads_as(trace(ROW " {3,4} q_short\n"), "id,submit,duration,cpus\n1,60,1,1\n");
    assert_load_fails(trace(ROW " " ROW "\n"), "t:1: the row has the 18 fields of SWF twice");
}

Test(swf, the_start_is_on_the_site_s_clock) {
    const char *wanted = "id,submit,duration,cpus\n1,1996-09-23T14:01:31,1,1\n";
    assert_loads_as(
        trace(
            "; UnixStartTime: 843480031\n; TimeZone: 3600\n; StartTime: Mon Sep 23 14:00:31 CEST 1996\n" ROW),
        wanted);
    const char *section = trace("; UnixStartTime: 843480031\n; TimeZone: 7200\n" ROW);
    assert_loads_as(section, wanted);
    g_autoptr(Workload) workload = load(section);
    cr_assert_eq(workload->jobs.items[0].submit, MINUTE);
}

/* Row n is submitted at n seconds, and stands on line 2n, after a blank one. Free it with g_free. */
static char *long_log(int rows, int odd_row, const char *odd_text) {
    GString *text = g_string_new(NULL);
    for (int row = 1; row <= rows; row++)
        if (row == odd_row)
            g_string_append_printf(text, "\n%s\n", odd_text);
        else
            g_string_append_printf(text, "\n%d %d -1 1 1 -1 -1 -1 -1 -1 1 -1 -1 -1 -1 -1 -1 -1\n", row, row);
    return g_string_free(text, false);
}

Test(swf, a_log_that_is_scanned_ahead_keeps_its_order) {
    g_autofree char *text = long_log(90000, 80000, "; MaxProcs: 7");
    g_autoptr(Workload) workload = load(trace(text));
    cr_assert_eq(workload->max_procs, 7);
    cr_assert_eq(workload->jobs.count, 89999);
    for (uint32_t i = 0; i < workload->jobs.count; i++) {
        const Job *job = &workload->jobs.items[i];
        const int64_t row = i + 1 + (i + 1 >= 80000);
        if (job->submit != row * SECOND || g_ascii_strtoll(workload_job_id(workload, job), NULL, 10) != row)
            cr_assert_fail("job %u is not row %d", i, (int)row);
    }
}

Test(swf, a_log_that_is_scanned_ahead_reports_its_first_fault) {
    g_autofree char *cut = long_log(90000, 70000, "1 2 3");
    assert_load_fails(trace(cut), "t:140000: the row has 3 of the 18 fields");
    g_autofree char *both = long_log(90000, 70000, "1 -7 0 1 1 -1 -1 -1 -1 -1 1 1 1 -1 -1 -1 -1 -1\n1 2 3");
    assert_load_fails(trace(both), "t:140000: the submit time is negative");
    g_autofree char *early = long_log(90000, 60000, "1 -7 0 1 1 -1 -1 -1 -1 -1 1 1 1 -1 -1 -1 -1 -1");
    assert_load_fails(trace(early), "t:120000: the submit time is negative");
}

Test(swf, a_later_header_dates_only_the_rows_after_it) {
    assert_loads_as(trace("; UnixStartTime: 843480000\n" ROW "\n; UnixStartTime: 843483600\n" ROW),
                    "id,submit,duration,cpus\n1,1996-09-23T12:01:00,1,1\n1,1996-09-23T13:01:00,1,1\n");
}
