/* Ctrl-C, and the other signals that ask the program to stop. On one, the program says so, removes its
 * unfinished files and exits with STATUS_FAULT, unless some work has asked to stop by itself. Safe to call
 * from several threads. */
#pragma once

#include "core/base/error.h"

/* Call it once, first. A closed pipe and a file size limit then fail a write, and do not kill the program,
 * and running out of memory stops it as a signal does. */
void interrupt_install(void);

/* Between these two a signal is only noted, and the work must look for it. Pairs may nest. Another signal a
 * second or more after the first stops the program anyway. */
void interrupt_defer(void);
void interrupt_resume(void);

bool interrupt_noted(void);

/* Fails with STATUS_FAULT and "interrupted" if a signal has been noted. */
bool interrupt_check(GError **error);

/* Names a file to remove if a signal stops the program. The text must last until it is forgotten. */
void interrupt_discard_file(const char *path);
void interrupt_forget_file(const char *path);
