#include "core/base/parse.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    EXACT_DIGITS = 15 /* so many fit in a double, and in thousandths in 64 bits */
};

static bool is_digit(char c) {
    return (unsigned char)(c - '0') < 10;
}

const char *scan_milli(const char *text, int64_t *value) {
    uint64_t milli;
    const char *at = scan_digits(text, &milli);
    if (at - text > EXACT_DIGITS || (at == text && (*at != '.' || !is_digit(at[1]))))
        return NULL;
    milli *= MILLI;
    if (*at == '.') {
        at++;
#pragma GCC unroll 3
        for (uint64_t place = 100; place > 0; place /= 10)
            if (is_digit(*at))
                milli += place * (uint64_t)(*at++ - '0');
        milli += is_digit(*at) && *at >= '5';
        while (is_digit(*at))
            at++;
    }
    *value = (int64_t)milli;
    return at;
}

bool parse_number(const char *text, double *value) {
    /* strtod alone would also take hexadecimal, "nan" and leading blanks. */
    if (!*text || text[strspn(text, "0123456789+-.eE")])
        return false;
    char *end;
    const double number = g_ascii_strtod(text, &end);
    if (*end || !isfinite(number))
        return false;
    *value = number;
    return true;
}

bool parse_integer(const char *text, int64_t *value) {
    const bool negative = *text == '-';
    const char *digits = text + (negative || *text == '+'), *at = digits;
    int64_t whole = 0;
    for (; is_digit(*at); at++)
        if (__builtin_mul_overflow(whole, 10, &whole) || __builtin_add_overflow(whole, *at - '0', &whole))
            return false;
    if (at > digits && !*at) {
        *value = negative ? -whole : whole;
        return true;
    }
    double number;
    if (!parse_number(text, &number) || number != floor(number) || fabs(number) > 0x1p53)
        return false;
    *value = (int64_t)number;
    return true;
}

bool parse_milli(const char *text, int64_t *value) {
    int64_t milli;
    const char *rest = scan_milli(text, &milli);
    if (rest && !*rest) {
        *value = milli;
        return true;
    }
    double number;
    if ((rest && *rest != 'e' && *rest != 'E') || !parse_number(text, &number) || fabs(number) >= 1e15)
        return false;
    *value = llround(number * MILLI);
    return true;
}

/* An unsigned decimal number that a unit may follow. Gives the rest of the text, or NULL. */
static const char *scan_quantity(const char *text, double *value) {
    int64_t milli;
    const char *rest = scan_milli(text, &milli);
    if (!rest)
        return NULL;
    /* strtod is slow, and is needed only for an exponent or a fourth decimal. */
    const char *point = memchr(text, '.', (size_t)(rest - text));
    char *end = (char *)rest;
    *value = *rest == 'e' || *rest == 'E' || (point && rest - point > 4) ? g_ascii_strtod(text, &end)
                                                                         : (double)milli / MILLI;
    return end + (*end == ' ');
}

/* "[D-]HH:MM:SS", to the end of the text. */
static bool parse_clock(const char *text, double *span) {
    int64_t days = 0, hours, minutes, seconds;
    const char *at = scan_milli(text, &hours);
    if (at && *at == '-') {
        days = hours;
        at = scan_milli(at + 1, &hours);
    }
    at = at && *at == ':' ? scan_milli(at + 1, &minutes) : NULL;
    at = at && *at == ':' ? scan_milli(at + 1, &seconds) : NULL;
    if (!at || *at || minutes >= 60 * MILLI || seconds >= 60 * MILLI || days % MILLI || hours % MILLI ||
        minutes % MILLI)
        return false;
    *span = (((double)days * 24 + (double)hours) * 60 + (double)minutes) * 60 + (double)seconds;
    return true;
}

/* The unit of time that the text starts with. Gives the rest of the text, or NULL. */
static const char *scan_time_unit(const char *text, Time *unit) {
    static const struct {
        const char *name;
        Time span;
    } units[] = {{"s", SECOND},      {"m", MINUTE},  {"h", HOUR},        {"d", DAY},
                 {"w", WEEK},        {"y", YEAR},    {"ms", 1},          {"sec", SECOND},
                 {"hr", HOUR},       {"hour", HOUR}, {"second", SECOND}, {"min", MINUTE},
                 {"minute", MINUTE}, {"day", DAY},   {"week", WEEK},     {"year", YEAR}};
    size_t length = 0;
    while (g_ascii_isalpha(text[length]))
        length++;
    const size_t singular = length - (length > 2 && g_ascii_tolower(text[length - 1]) == 's');
    for (size_t i = 0; length > 0 && i < G_N_ELEMENTS(units); i++)
        if (g_ascii_strncasecmp(text, units[i].name, singular) == 0 && !units[i].name[singular]) {
            *unit = units[i].span;
            return text + length;
        }
    return NULL;
}

/* Terms such as "1h", each with a smaller unit than the last, and perhaps a clock after the days. */
static bool parse_terms(const char *text, double *span) {
    *span = 0;
    for (Time last_unit = NEVER, unit;; last_unit = unit) {
        double count;
        if (last_unit >= DAY && parse_clock(text, &count)) {
            *span += count;
            return true;
        }
        text = scan_quantity(text, &count);
        text = text ? scan_time_unit(text, &unit) : NULL;
        if (!text || unit >= last_unit)
            return false;
        *span += count * (double)unit;
        if (!*text)
            return true;
        text += strspn(text, ", ");
    }
}

bool parse_duration(const char *text, Time *value) {
    Time time;
    if (!parse_milli(text, &time)) {
        double span;
        if (!parse_terms(text, &span) || span > (double)TIME_MAX)
            return false;
        time = llround(span);
    }
    if (time < 0 || time > TIME_MAX)
        return false;
    *value = time;
    return true;
}

bool parse_size(const char *text, int64_t bare_kib, Amount *mib) {
    static const char prefixes[] = "bkmgtp";
    double count, unit_kib = (double)bare_kib;
    const char *unit = scan_quantity(text, &count);
    if (!unit)
        return false;
    if (*unit) {
        const char *prefix = strchr(prefixes, g_ascii_tolower(*unit)), *rest = unit + 1;
        if (!prefix || (*rest && (prefix == prefixes || (g_ascii_strcasecmp(rest, "B") != 0 &&
                                                         g_ascii_strcasecmp(rest, "iB") != 0 &&
                                                         g_ascii_strcasecmp(rest, "i") != 0))))
            return false;
        unit_kib = ldexp(1, 10 * ((int)(prefix - prefixes) - 1));
    }
    const double size = ceil(count * unit_kib / 1024);
    if (size > 0x1p40)
        return false;
    *mib = (Amount)size;
    return true;
}

/* By hand, because printf would be most of the cost of writing a million jobs. */
Text format_milli(int64_t thousandths) {
    const uint64_t size = thousandths < 0 ? -(uint64_t)thousandths : (uint64_t)thousandths;
    uint64_t whole = size / MILLI, fraction = size % MILLI;
    char digits[20];
    size_t count = 0;
    do
        digits[count++] = (char)('0' + whole % 10);
    while ((whole /= 10) > 0);

    Text out = {"-"};
    char *at = out.text + (thousandths < 0);
    while (count > 0)
        *at++ = digits[--count];
    if (fraction)
        *at++ = '.';
    for (; fraction; fraction = fraction % 100 * 10)
        *at++ = (char)('0' + fraction / 100);
    return out;
}

Text format_seconds(Time time) {
    return format_milli(time);
}

Text format_span(Time span) {
    static const struct {
        Time span;
        char letter;
    } units[] = {{DAY, 'd'}, {HOUR, 'h'}, {MINUTE, 'm'}, {SECOND, 's'}};
    const char *sign = span < 0 ? "-" : "";
    const Time size = ABS(span);
    Text out;
    for (size_t i = 0; i + 1 < G_N_ELEMENTS(units); i++) {
        const Time small = units[i + 1].span, per_large = units[i].span / small;
        const Time count = (size + small / 2) / small;
        /* It takes this unit only if it would round up to it in the next finer pair of units too. */
        if (size + (i + 2 < G_N_ELEMENTS(units) ? units[i + 2].span : small) / 2 < units[i].span)
            continue;
        const int length =
            snprintf(out.text, sizeof out.text, "%s%" PRId64 "%c", sign, count / per_large, units[i].letter);
        if (count % per_large)
            snprintf(out.text + length, sizeof out.text - (size_t)length, " %" PRId64 "%c", count % per_large,
                     units[i + 1].letter);
        return out;
    }
    const Time step = size < SECOND ? 1 : size < 10 * SECOND ? 100 : SECOND;
    snprintf(out.text, sizeof out.text, "%s%.8ss", sign, format_milli((size + step / 2) / step * step).text);
    return out;
}

Text format_size(Amount mib) {
    static const char *const units[] = {"MiB", "GiB", "TiB", "PiB"};
    double size = (double)mib;
    size_t unit = 0;
    for (; fabs(size) >= 1024 && unit + 1 < G_N_ELEMENTS(units); unit++)
        size /= 1024;
    Text out;
    snprintf(out.text, sizeof out.text, "%.24s %s", format_milli(llround(size * 10) * 100).text, units[unit]);
    return out;
}

Text format_count(int64_t count) {
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%" PRId64, count);
    Text out = {""};
    char *at = out.text;
    for (int i = 0; i < length; i++) {
        if (i > (count < 0) && (length - i) % 3 == 0)
            *at++ = ',';
        *at++ = digits[i];
    }
    return out;
}
