#include "core/base/names.h"

#include "core/base/random.h"
#include "core/base/vec.h"

#include <string.h>

typedef struct {
    const char *key;
    uint32_t length, hash;
} Entry;

/* Open addressing, not GHashTable: readers intern several cells of every row, straight from their buffers. */
struct Names {
    GStringChunk *keys;
    VEC(Entry) entries;
    NameId *slots; /* NO_NAME marks a free one */
    uint32_t slot_mask;
};

static uint32_t key_hash(const char *key, size_t length) {
    uint64_t hash = length, word = 0;
    for (; length >= sizeof word; key += sizeof word, length -= sizeof word) {
        memcpy(&word, key, sizeof word);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    for (word = 0; length > 0; length--)
        word = word << 8 | (unsigned char)*key++;
    return (uint32_t)random_mix(hash ^ word);
}

static NameId *slot_of(const Names *names, const void *key, size_t length, uint32_t hash) {
    for (uint32_t at = hash;; at++) {
        NameId *slot = &names->slots[at & names->slot_mask];
        const Entry *entry = &names->entries.items[*slot];
        if (*slot == NO_NAME ||
            (entry->hash == hash && entry->length == length && memcmp(entry->key, key, length) == 0))
            return slot;
    }
}

static void slots_resize(Names *names, uint32_t count) {
    g_free(names->slots);
    names->slots = big_array_new(count, sizeof *names->slots);
    names->slot_mask = count - 1;
    for (NameId id = 1; id < names->entries.count; id++) {
        const Entry *entry = &names->entries.items[id];
        *slot_of(names, entry->key, entry->length, entry->hash) = id;
    }
}

Names *names_new(void) {
    Names *names = g_new0(Names, 1);
    names->keys = g_string_chunk_new(4096);
    *vec_add(&names->entries) = (Entry){.key = ""};
    slots_resize(names, 64);
    return names;
}

void names_free(Names *names) {
    if (!names)
        return;
    g_string_chunk_free(names->keys);
    g_free(names->entries.items);
    g_free(names->slots);
    g_free(names);
}

NameId names_intern(Names *names, const void *key, size_t length) {
    if (length == 0)
        return NO_NAME;
    const uint32_t hash = key_hash(key, length);
    NameId *slot = slot_of(names, key, length, hash);
    if (*slot != NO_NAME)
        return *slot;
    const NameId id = *slot = names->entries.count;
    *vec_add(&names->entries) =
        (Entry){g_string_chunk_insert_len(names->keys, key, (gssize)length), (uint32_t)length, hash};
    if (id > names->slot_mask / 2)
        slots_resize(names, (names->slot_mask + 1) * 2);
    return id;
}

NameId names_intern_text(Names *names, const char *text) {
    return names_intern(names, text, strlen(text));
}

NameId names_find(const Names *names, const char *text) {
    const size_t length = strlen(text);
    return *slot_of(names, text, length, key_hash(text, length));
}

const char *names_text(const Names *names, NameId id) {
    return names->entries.items[id].key;
}

uint32_t names_count(const Names *names) {
    return names->entries.count;
}
