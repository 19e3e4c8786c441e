/* Besides libFuzzer's own changes to an input, this puts an extreme number in the place of one. Random bytes
 * seldom spell those, and overflows need them. */
#include <glib.h>
#include <stdint.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* clang-format off */
static const char *const extremes[] = {
    "0", "-1", "0.001", "1e-9", "1e-320", "33", "255", "32768", "65536", "200000", "1000000", "100000000",
    "2147483647", "2147483648", "4294967295", "4294967296", "9400000000", "68719476736", "9007199254740993",
    "9223372036854775", "9223372036854775807", "18446744073709551615", "1e9", "1e18", "1e308", "nan", "inf",
};
/* clang-format on */

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    size_t from = size ? seed / 128 % size : 0, to;
    while (from < size && !g_ascii_isdigit(data[from]))
        from++;
    for (to = from; to < size && g_ascii_isdigit(data[to]);)
        to++;
    const char *number = extremes[seed / 4 % G_N_ELEMENTS(extremes)];
    const size_t length = strlen(number), new_size = size - (to - from) + length;
    if (seed % 4 != 0 || from == to || new_size > room)
        return LLVMFuzzerMutate(data, size, room);
    memmove(data + from + length, data + to, size - to);
    memcpy(data + from, number, length); /* NOLINT(bugprone-not-null-terminated-result): it is no string */
    return new_size;
}
