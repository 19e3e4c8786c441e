/* Errors. A function that can fail takes a GError ** last and returns false or NULL. The error's code is the
 * program's exit status. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    STATUS_OK = 0,
    STATUS_UNMET = 1,     /* a check failed, or a goal cannot be met */
    STATUS_BAD_INPUT = 2, /* bad usage or input */
    STATUS_FAULT = 3,     /* anything else */
} Status;

/* A place in the input. `file` may be a flag's name, or NULL; `line` counts from 1, and is 0 if there is
 * none. */
typedef struct {
    const char *file;
    int64_t line;
} Where;

#define NOWHERE ((Where){NULL, 0})

/* Sets a STATUS_BAD_INPUT error that reads "file:line: cause". Returns false. */
bool fail_at(GError **error, Where where, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Sets an error with no place. Returns false. */
bool fail(GError **error, Status status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Puts "file:line: " before an error that a parser of bare text has set. Returns false. */
bool fail_locate(GError **error, Where where);

/* The exit status for an error. Ours are those whose domain starts with "gpuqsim"; a library's is a fault. */
Status error_status(const GError *error);
