/* Numbers, durations, sizes and dates from text, and back. Nothing here depends on the locale or the time
 * zone. A parser takes the whole text, already trimmed, and returns false if it is anything else or is out of
 * range. */
#pragma once

#include "core/base/units.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* "4", "+4", "-4", "4.0" or "1e3". */
bool parse_integer(const char *text, int64_t *value);

/* A finite decimal number. */
bool parse_number(const char *text, double *value);

/* A decimal number in thousandths, rounded to the nearest. */
bool parse_milli(const char *text, int64_t *value);

/* Appends a run of digits, perhaps empty, to a value. Gives the rest of the text. With 20 digits or more in
 * all, the value wraps. */
static inline const char *scan_more_digits(const char *text, uint64_t *value) {
    uint64_t whole = *value;
    for (uint64_t digit; (digit = (unsigned char)*text - (uint64_t)'0') < 10; text++)
        whole = whole * 10 + digit;
    *value = whole;
    return text;
}

static inline const char *scan_digits(const char *text, uint64_t *value) {
    *value = 0;
    return scan_more_digits(text, value);
}

/* The same, where eight bytes can be read. It takes them together, with no branch on how many are digits. */
static inline const char *scan_digits_by_word(const char *text, uint64_t *value) {
    const uint64_t ones = UINT64_MAX / 0xff;
    uint64_t word;
    memcpy(&word, text, sizeof word);
    word = GUINT64_FROM_LE(word) ^ '0' * ones;
    const uint64_t others = (word | (word + (0x80 - 10) * ones)) & 0x80 * ones;
    if (others & 0x80)
        return scan_digits(text, value);
    const int digits = others ? __builtin_ctzll(others) / 8 : 8;
    word <<= 64 - 8 * digits;
    /* Neighbours are joined into pairs of digits, then fours, then all eight. */
    word = word * (1 + (10 << 8)) >> 8 & UINT64_C(0x00ff00ff00ff00ff);
    word = word * (1 + (100 << 16)) >> 16 & UINT64_C(0x0000ffff0000ffff);
    *value = word * (1 + (UINT64_C(10000) << 32)) >> 32;
    return others ? text + digits : scan_more_digits(text + digits, value);
}

/* parse_milli for unsigned digits with an optional fraction, at the start of the text. Gives the rest, or
 * NULL. */
const char *scan_milli(const char *text, int64_t *value);

/* Seconds, "90m", "1h30m", "2d" or "[D-]HH:MM:SS"; from 0 to TIME_MAX. */
bool parse_duration(const char *text, Time *value);

/* A size in MiB, rounded up: "40G", "40GB", "10.7GiB", or a bare number of units of `bare_kib` KiB. */
bool parse_size(const char *text, int64_t bare_kib, Amount *mib);

/* A date that can be read only one way, with or without a time and a zone, as milliseconds since 1970. With
 * no zone it is taken as UTC. */
bool parse_date(const char *text, Time *epoch);

/* How 03/04/2026 is read. */
typedef enum {
    DATE_ORDER_UNKNOWN,
    DATE_DAY_FIRST,
    DATE_MONTH_FIRST,
} DateOrder;

/* parse_date, for a file whose other dates have shown their order. */
bool parse_date_in_order(const char *text, DateOrder order, Time *epoch);

/* Short text that is returned by value: printf("%s", format_span(wait).text). */
typedef struct {
    char text[48];
} Text;

/* Exact seconds: "60", "60.5". */
Text format_seconds(Time time);

/* Exact thousandths: "2", "0.25". */
Text format_milli(int64_t thousandths);

/* For people, to two units: "1h 12m", "45s", "3d 4h". */
Text format_span(Time span);

/* For people: "80 GiB", "512 MiB". */
Text format_size(Amount mib);

/* For people: "23,859". */
Text format_count(int64_t count);

/* "2026-03-04T05:06:07", with milliseconds if there are any. */
Text format_date(Time epoch);
