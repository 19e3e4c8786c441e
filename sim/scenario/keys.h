/* The table of a scenario's keys. It drives checking, defaults, --set, suggestions and docs/scenario.md. */
#pragma once

#include "core/base/limits.h"

#include <stdbool.h>

enum {
    TYPO_DISTANCE = 2, /* a name this few edits from a known one is taken to be a slip */
};

typedef enum {
    KEY_MAP,         /* its keys are the rows below it; the row NAME stands for any name */
    KEY_LIST,        /* each item is the row N below it */
    KEY_TEXT_OR_MAP, /* a name, or a mapping as above */
    KEY_FREE,        /* checked by whatever reads it */
    KEY_HOST_TYPE,   /* likewise; it or its `base` may be a path */
    KEY_LABELS,
    KEY_WORDS,
    KEY_PATHS,
    KEY_PATH, /* this and all that follow are scalars */
    KEY_TEXT,
    KEY_CHOICE,
    KEY_BOOLEAN,
    KEY_INTEGER,
    KEY_NUMBER,
    KEY_DURATION,
    KEY_INSTANT,
    KEY_SIZE,
    KEY_TYPES,
} KeyType;

typedef struct {
    const char *path; /* dotted; "" for the whole scenario */
    KeyType type;
    bool required;
    const char *help;      /* NULL for a row that only holds others */
    const char *fallback;  /* the default, as YAML; NULL if there is none */
    const char *words;     /* with spaces between: the choices, or what may stand in place of the type */
    const char *shorthand; /* of a mapping: the key that a bare value stands for */
    const char *rivals;    /* with spaces between: the keys beside it that a flag removes when it sets this */
    double least;          /* of a number, or of a duration in seconds */
    double most;           /* of a number, or of a mapping's entries */
} Key;

/* Each row comes before those below it. The first is the whole scenario, and the last has no path. */
extern const Key scenario_keys[];

/* The row with that path, which must exist. */
const Key *key_at(const char *path);

/* The last part of its path. */
const char *key_name(const Key *key);

/* The next row directly below `parent`, or the first if `after` is NULL; NULL when there are no more. */
const Key *key_next_child(const Key *parent, const Key *after);

/* The row for a key of a mapping, or for any item of a list. NULL if there is none, or `parent` is NULL. */
const Key *key_child(const Key *parent, const char *name);

/* Whether it is a NAME or an N. */
bool key_is_entry(const Key *key);

/* What to try in place of a name that `parent` lacks: the nearest that it has, or the whole path of a key
 * that belongs somewhere else. */
const char *key_suggest(const Key *parent, const char *name);
