/* The text of the Standard Workload Format: its header's comments, and rows of eighteen numbers. */
#pragma once

#include "core/base/units.h"
#include "core/base/vec.h"
#include "core/text/source.h"

/* The fields that are used. */
typedef enum {
    SWF_ID,
    SWF_SUBMIT,
    SWF_WAIT,
    SWF_RUN_TIME,
    SWF_PROCS_GIVEN,
    SWF_PROCS_ASKED,
    SWF_TIME_ASKED,
    SWF_STATUS,
    SWF_USER,
    SWF_GROUP,
    SWF_QUEUE,
    SWF_UNUSED,
} SwfField;

typedef struct {
    int64_t milli[SWF_UNUSED];
    uint32_t id_length; /* it begins the row's line */
} SwfRow;

typedef struct {
    uint32_t from, length; /* in the batch's text */
    uint32_t number;       /* counted from the batch's `before` */
} SwfLine;

/* The rows of a stretch of lines. */
typedef struct {
    Where before; /* the last line of the batch before it */
    Time origin;  /* the date of the rows' time 0, on the site's clock; or NEVER */
    VEC(char) text;
    VEC(SwfLine) lines;
    VEC(SwfRow) rows; /* of each line, once they are scanned */
    int64_t slots;    /* the machine's size, by the comments so far; or 0 */
    bool scanned, last;
    GError *error; /* of the line after the rows; it makes the batch the last */
} SwfBatch;

typedef struct SwfScanner SwfScanner;

bool swf_recognise(const char *head);

/* The source is the scanner's alone until that is freed: a long log is scanned ahead, on a second thread. */
SwfScanner *swf_scanner_new(Source *source);
void swf_scanner_free(SwfScanner *scanner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwfScanner, swf_scanner_free)

/* The batch lasts until the next call. There is none after the last. */
SwfBatch *swf_scanner_next(SwfScanner *scanner);
