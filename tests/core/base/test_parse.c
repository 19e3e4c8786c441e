#include "core/base/parse.h"

#include <criterion/criterion.h>
#include <glib.h>

typedef struct {
    const char *text;
    int64_t value;
} Case;

typedef bool Parser(const char *text, int64_t *value);

static void check(Parser *parser, const Case *cases, const char *const *refused) {
    int64_t value;
    for (; cases->text; cases++) {
        cr_assert(parser(cases->text, &value), "'%s' was refused", cases->text);
        cr_assert_eq(value, cases->value, "'%s' gave %lld", cases->text, (long long)value);
    }
    for (; *refused; refused++)
        cr_assert_not(parser(*refused, &value), "'%s' was taken", *refused);
}

Test(parse, integers) {
    check(parse_integer,
          (Case[]){{"4", 4},
                   {"+4", 4},
                   {"-4", -4},
                   {"4.0", 4},
                   {"1e3", 1000},
                   {"9223372036854775807", INT64_MAX},
                   {0}},
          (const char *[]){"", "-", "4.5", "2x", "0x10", " 4", "1_000", "9223372036854775808", "1e30", "nan",
                           NULL});
}

Test(parse, thousandths_are_rounded_to_the_nearest) {
    check(parse_milli,
          (Case[]){{"2", 2000},
                   {".5", 500},
                   {"0.0004", 0},
                   {"0.0005", 1},
                   {"1.9996", 2000},
                   {"-1.5", -1500},
                   {"2.5E-1", 250},
                   {0}},
          (const char *[]){"", ".", "1.2.3", "inf", "1e999", "1,5", "10000000000000000", NULL});
}

Test(parse, durations) {
    check(parse_duration,
          (Case[]){{"90", 90 * SECOND},
                   {"0.5", 500},
                   {"1h30m", 90 * MINUTE},
                   {"1h 12m", 72 * MINUTE},
                   {"1.5h", 90 * MINUTE},
                   {"2d", 2 * DAY},
                   {"90 mins", 90 * MINUTE},
                   {"250ms", 250},
                   {"01:02:03", 3723 * SECOND},
                   {"100:00:00.5", 100 * HOUR + 500},
                   {"2-03:00:00", 51 * HOUR},
                   {"1 day, 1:00:00", 25 * HOUR},
                   {"0.0001h", 360},
                   {"300y", TIME_MAX},
                   {0}},
          (const char *[]){"", "-1", "-1h", "1:30", "1h30", "30m1h", "1h1h", "0:60:00", "1.5:00:00", "h",
                           "1x", "301y", "1e300s", "nan", NULL});
}

static bool parse_mib(const char *text, int64_t *value) {
    return parse_size(text, 1024, value);
}

Test(parse, sizes_are_rounded_up) {
    check(parse_mib,
          (Case[]){{"512", 512},
                   {"40G", 40960},
                   {"40gb", 40960},
                   {"40 GiB", 40960},
                   {"10.7GiB", 10957},
                   {"62.50G", 64000},
                   {"1K", 1},
                   {"2T", 2097152},
                   {"0", 0},
                   {0}},
          (const char *[]){"", "G", "-1", "4X", "4GG", "1e300", NULL});
    Amount mib;
    cr_assert(parse_size("2048", 1, &mib) && mib == 2);
}

/* 2026-03-14T15:09:26Z, by `date -u +%s`. */
#define MOMENT (INT64_C(1773500966) * SECOND)

Test(parse, dates) {
    check(parse_date,
          (Case[]){{"2026-03-14T15:09:26", MOMENT},
                   {"2026-03-14 15:09:26Z", MOMENT},
                   {"2026-03-14T23:09:26+08:00", MOMENT},
                   {"2026-03-14 10:09:26 -0500", MOMENT},
                   {"2026/3/14 15:09:26 UTC", MOMENT},
                   {"20260314T150926", MOMENT},
                   {"2026-03-14 15:09:26.250", MOMENT + 250},
                   {"14/03/2026 15:09:26", MOMENT},
                   {"3/14/26 3:09:26 PM", MOMENT},
                   {"14-Mar-2026 15:09:26", MOMENT},
                   {"March 14, 2026 15:09:26", MOMENT},
                   {"Sat Mar 14 15:09:26 2026", MOMENT},
                   {"02.01.1970", DAY},
                   {"1/1/1970 12:30 AM", 30 * MINUTE},
                   {"2024-02-29", INT64_C(1709164800) * SECOND},
                   {0}},
          (const char *[]){"", "03/04/2026", "2026-02-29", "2026-13-01", "2026-03-14 24:00",
                           "2026-03-14 15:09 CET", "20260314", "1-02:00:00", "26-03-14", "Mar 14 15:09",
                           "9999-01-01", NULL});
}

Test(parse, every_day_reads_back_as_the_c_library_writes_it) {
    for (Time day = -25567; day < 84006; day++) {
        Time epoch;
        if (!parse_date(format_date(day * DAY).text, &epoch) || epoch != day * DAY)
            cr_assert_fail("%s", format_date(day * DAY).text);
    }
}

Test(parse, a_known_order_settles_a_date) {
    Time epoch;
    cr_assert(parse_date_in_order("02/01/1970", DATE_DAY_FIRST, &epoch) && epoch == DAY);
    cr_assert(parse_date_in_order("02/01/1970", DATE_MONTH_FIRST, &epoch) && epoch == 31 * DAY);
    cr_assert_not(parse_date_in_order("13/01/1970", DATE_MONTH_FIRST, &epoch));
}

Test(format, exact) {
    cr_assert_str_eq(format_seconds(60 * SECOND).text, "60");
    cr_assert_str_eq(format_seconds(60500).text, "60.5");
    cr_assert_str_eq(format_milli(-7).text, "-0.007");
    cr_assert_str_eq(format_count(-123456).text, "-123,456");
    cr_assert_str_eq(format_count(1000).text, "1,000");
    cr_assert_str_eq(format_date(MOMENT + 50).text, "2026-03-14T15:09:26.050");
    cr_assert_str_eq(format_date(-1).text, "1969-12-31T23:59:59.999");
}

Test(format, for_people) {
    const Case spans[] = {{"0s", 0},
                          {"0.25s", 250},
                          {"7.3s", 7260},
                          {"45s", 45 * SECOND},
                          {"1m", 59600},
                          {"59m 40s", 3580 * SECOND},
                          {"1h", HOUR - 400},
                          {"1h 12m", 72 * MINUTE},
                          {"23h 40m", 1420 * MINUTE},
                          {"3d 4h", 76 * HOUR},
                          {"-2m", -2 * MINUTE}};
    for (size_t i = 0; i < G_N_ELEMENTS(spans); i++)
        cr_assert_str_eq(format_span(spans[i].value).text, spans[i].text);
    cr_assert_str_eq(format_size(512).text, "512 MiB");
    cr_assert_str_eq(format_size(81920).text, "80 GiB");
    cr_assert_str_eq(format_size(1536).text, "1.5 GiB");
}

Test(parse, digits_taken_by_the_word_stop_at_any_other_byte) {
    for (size_t length = 0; length <= 12; length++)
        for (int after = 0; after < 256; after++) {
            char text[24] = "90817263549999999999999";
            if (g_ascii_isdigit(after))
                continue;
            text[length] = (char)after;
            uint64_t value;
            const bool stops = scan_digits_by_word(text, &value) == text + length;
            text[length] = '\0';
            if (!stops || value != g_ascii_strtoull(text, NULL, 10))
                cr_assert_fail("\"%s\" before byte %d", text, after);
        }
    uint64_t value;
    cr_assert(*scan_digits_by_word("0042 -1 -1", &value) == ' ' && value == 42);
}
