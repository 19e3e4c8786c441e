/* The dates of parse.h. GLib reads only ISO 8601 or the locale's spelling, and allocates for each date. */
#include "core/base/parse.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    FIRST_YEAR = 1900,
    LAST_YEAR = 2199,
};

typedef struct {
    int value, digits;
} Number;

/* The parts of a date as they were written. */
typedef struct {
    Number numbers[3]; /* year, month and day in some order, without a month that was named */
    int count;
    int named_month; /* or 0 */
    char separator;  /* after the first number */
    bool timed, zoned;
    Time time_of_day, zone;
} Written;

static const char *scan_number(const char *at, Number *number) {
    *number = (Number){0};
    for (; g_ascii_isdigit(*at) && number->digits < 9; at++, number->digits++)
        number->value = number->value * 10 + (*at - '0');
    return at;
}

/* Two digits up to `most`, after an optional colon, added to `sum` as so many units. */
static const char *scan_pair(const char *at, int most, Time unit, Time *sum) {
    at += *at == ':';
    if (!g_ascii_isdigit(at[0]) || !g_ascii_isdigit(at[1]))
        return NULL;
    const int value = (at[0] - '0') * 10 + (at[1] - '0');
    *sum += value * unit;
    return value <= most ? at + 2 : NULL;
}

/* "H:MM[:SS[.fff]]", or the same without colons. */
static const char *scan_time(const char *at, Written *date) {
    date->timed = true;
    if (at[1] == ':')
        date->time_of_day = (*at++ - '0') * HOUR;
    else
        at = scan_pair(at, 23, HOUR, &date->time_of_day);
    at = at ? scan_pair(at, 59, MINUTE, &date->time_of_day) : NULL;
    if (at && (*at == ':' || g_ascii_isdigit(*at)))
        at = scan_pair(at, 60, SECOND, &date->time_of_day);
    if (at && (*at == '.' || *at == ',') && g_ascii_isdigit(at[1]))
        for (Time place = 100; g_ascii_isdigit(*++at); place /= 10)
            date->time_of_day += place * (*at - '0');
    return at;
}

/* "+08:00", "-0500" or "+08". */
static const char *scan_zone(const char *at, Written *date) {
    const Time sign = *at == '-' ? -1 : 1;
    date->zoned = true;
    at = scan_pair(at + 1, 14, sign * HOUR, &date->zone);
    return at && (*at == ':' || g_ascii_isdigit(*at)) ? scan_pair(at, 59, sign * MINUTE, &date->zone) : at;
}

/* The place, from 1, of the name that a word of at least `least` letters begins; or 0. */
static int word_place(const char *word, size_t length, size_t least, const char *const *names) {
    for (int i = 0; length >= least && names[i]; i++)
        if (g_ascii_strncasecmp(word, names[i], length) == 0)
            return i + 1;
    return 0;
}

static const char *scan_word(const char *at, Written *date) {
    static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                         "june",     "july",     "august", "september", "october",
                                         "november", "december", NULL};
    static const char *const fillers[] = {"monday",   "tuesday", "wednesday", "thursday", "friday",
                                          "saturday", "sunday",  "utc",       "gmt",      NULL};
    static const char *const halves[] = {"am", "pm", NULL};
    size_t length = 0;
    while (g_ascii_isalpha(at[length]))
        length++;
    if (length == 1 && g_ascii_toupper(*at) == 'T' && !date->timed && g_ascii_isdigit(at[1]))
        return scan_time(at + 1, date);
    if (length == 1)
        return g_ascii_toupper(*at) == 'Z' ? at + 1 : NULL;
    const int half = word_place(at, length, 2, halves), month = word_place(at, length, 3, months);
    if (half && date->timed && date->time_of_day < 13 * HOUR)
        date->time_of_day = date->time_of_day % (12 * HOUR) + 12 * HOUR * (half - 1);
    else if (month && !date->named_month)
        date->named_month = month;
    else if (!word_place(at, length, 3, fillers))
        return NULL;
    return at + length;
}

static const char *scan_part(const char *at, Written *date) {
    if (g_ascii_isdigit(*at)) {
        Number number;
        const char *rest = scan_number(at, &number);
        if (*rest == ':')
            return date->timed ? NULL : scan_time(at, date);
        if (date->count == 3)
            return NULL;
        if (date->count == 0)
            date->separator = *rest;
        date->numbers[date->count++] = number;
        return rest;
    }
    if ((*at == '+' || *at == '-') && date->timed)
        return date->zoned ? NULL : scan_zone(at, date);
    if (g_ascii_isalpha(*at))
        return scan_word(at, date);
    return strchr(" -/.,", *at) ? at + 1 : NULL;
}

static int leap_days_through(int year) {
    return year / 4 - year / 100 + year / 400;
}

/* Days since 1970. GDate would take an eighth of the time that reading a log does. */
static bool day_number(Number year, int month, int day, int64_t *days) {
    static const int before_month[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    const int full = year.digits != 2 ? year.value : year.value + (year.value < 69 ? 2000 : 1900);
    if (full < FIRST_YEAR || full > LAST_YEAR || month < 1 || month > 12)
        return false;
    const int leap = leap_days_through(full) - leap_days_through(full - 1);
    *days = (full - 1970) * 365 + leap_days_through(full - 1) - leap_days_through(1969) +
            before_month[month - 1] + (month > 2) * leap + day - 1;
    return day >= 1 && day <= before_month[month] - before_month[month - 1] + (month == 2) * leap;
}

static bool written_day(const Written *date, DateOrder order, int64_t *days) {
    const Number a = date->numbers[0], b = date->numbers[1], c = date->numbers[2];
    if (date->named_month)
        return date->count == 2 && (a.digits == 4 ? day_number(a, date->named_month, b.value, days)
                                                  : day_number(b, date->named_month, a.value, days));
    if (date->count == 1 && a.digits == 8 && date->timed)
        return day_number((Number){a.value / 10000, 4}, a.value / 100 % 100, a.value % 100, days);
    if (date->count != 3 || date->separator == ' ' || date->separator == ',')
        return false;
    if (a.digits == 4)
        return day_number(a, b.value, c.value, days);
    /* 26-03-04 may well have its year first. */
    if (c.digits == 2 && date->separator == '-')
        return false;
    /* Nobody who writes dates with dots puts the month first. */
    if (date->separator == '.' || order == DATE_DAY_FIRST || (order == DATE_ORDER_UNKNOWN && a.value > 12))
        return day_number(c, b.value, a.value, days);
    return (order == DATE_MONTH_FIRST || b.value > 12 || a.value == b.value) &&
           day_number(c, a.value, b.value, days);
}

/* Takes "YYYY-MM-DD" and the hour after it in one step, since logs have millions of them. Other text is left
 * as it is. */
static const char *scan_iso_start(const char *text, Written *date) {
    Number parts[3];
    const char *at = scan_number(text, &parts[0]);
    if (parts[0].digits != 4 || *at != '-' || *(at = scan_number(at + 1, &parts[1])) != '-')
        return text;
    at = scan_number(at + 1, &parts[2]);
    if ((*at != 'T' && *at != ' ') || !g_ascii_isdigit(at[1]) || !g_ascii_isdigit(at[2]) || at[3] != ':')
        return text;
    *date = (Written){.numbers = {parts[0], parts[1], parts[2]}, .count = 3, .separator = '-'};
    return scan_time(at + 1, date);
}

bool parse_date_in_order(const char *text, DateOrder order, Time *epoch) {
    Written date = {0};
    if (!g_ascii_isalnum(*text))
        return false;
    for (text = scan_iso_start(text, &date); text && *text;)
        text = scan_part(text, &date);
    int64_t days;
    if (!text || !written_day(&date, order, &days))
        return false;
    *epoch = days * DAY + date.time_of_day - date.zone;
    return true;
}

bool parse_date(const char *text, Time *epoch) {
    return parse_date_in_order(text, DATE_ORDER_UNKNOWN, epoch);
}

Text format_date(Time epoch) {
    const Time milli = (epoch % SECOND + SECOND) % SECOND;
    const time_t seconds = (epoch - milli) / SECOND;
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    Text out = {""};
    const size_t length = strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%S", &parts);
    if (milli)
        snprintf(out.text + length, sizeof out.text - length, ".%03d", (int)milli);
    return out;
}
