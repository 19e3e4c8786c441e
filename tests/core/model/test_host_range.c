#include "tests/support/support.h"

#include "core/model/host_range.h"

static void assert_expands(const char *pattern, const char *expected) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    cr_assert(host_range_expand(pattern, names, NULL), "%s", pattern);
    g_ptr_array_add(names, NULL);
    g_autofree char *joined = g_strjoinv(" ", (char **)names->pdata);
    cr_assert_str_eq(joined, expected);
}

Test(host_range, expands_as_lsf_does) {
    assert_expands("login", "login");
    assert_expands("h[08-11]", "h08 h09 h10 h11");
    assert_expands("h[9:10].ib", "h9.ib h10.ib");
    assert_expands("a[1,3]b[1-2]", "a1b1 a1b2 a3b1 a3b2");
    assert_expands("h[1-2,005]", "h1 h2 h005");
}

Test(host_range, refuses_what_is_malformed_or_too_large) {
    static const char *const patterns[] = {"h[",   "h]",    "h[]",    "h[3-1]",          "h[1-]",
                                           "h[a]", "h[1,]", "h[[1]]", "h[1-9999999999]", "h[1-999][1-999]"};
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
        cr_assert_not(host_range_expand(patterns[i], names, NULL), "%s", patterns[i]);
    }
}
