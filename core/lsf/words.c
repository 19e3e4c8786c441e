#include "core/lsf/words.h"

const Word *words_with(Arena *arena, const Word *list, const char *text) {
    const Word **link = &list;
    while (*link && !g_str_equal((*link)->text, text))
        link = (const Word **)&(*link)->next;
    if (!*link)
        *link = arena_copy(arena, &(Word){text, NULL}, 1, sizeof(Word));
    return list;
}

void words_print(const Word *list, const char *joint, GString *text) {
    for (; list; list = list->next)
        g_string_append_printf(text, "%s%s", list->text, list->next ? joint : "");
}
