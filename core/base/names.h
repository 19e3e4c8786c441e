/* Interned keys: each distinct run of bytes gets a number, counted from 0 in the order of first sight. The
 * keys are usually names, and may be structs without padding. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef uint32_t NameId;

/* The empty name, which every table starts with. A field that holds it was not given. */
#define NO_NAME ((NameId)0)

typedef struct Names Names;

Names *names_new(void);
void names_free(Names *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Names, names_free)

NameId names_intern(Names *names, const void *key, size_t length);
NameId names_intern_text(Names *names, const char *text);

/* NO_NAME if the text is not there. */
NameId names_find(const Names *names, const char *text);

/* The key, with a NUL after it. It stays where it is for the life of the table, and is not aligned. */
const char *names_text(const Names *names, NameId id);

/* One more than the largest number given out. */
uint32_t names_count(const Names *names);
