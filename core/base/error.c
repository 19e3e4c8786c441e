#include "core/base/error.h"

static void error_set(GError **error, Status status, const char *format, va_list arguments)
    G_GNUC_PRINTF(3, 0);

static void error_set(GError **error, Status status, const char *format, va_list arguments) {
    if (error)
        g_propagate_error(
            error, g_error_new_valist(g_quark_from_static_string("gpuqsim"), (int)status, format, arguments));
}

bool fail(GError **error, Status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_set(error, status, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_at(GError **error, Where where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_set(error, STATUS_BAD_INPUT, format, arguments);
    va_end(arguments);
    return fail_locate(error, where);
}

bool fail_locate(GError **error, Where where) {
    if (where.file && where.line > 0)
        g_prefix_error(error, "%s:%" G_GINT64_FORMAT ": ", where.file, where.line);
    else if (where.file)
        g_prefix_error(error, "%s: ", where.file);
    return false;
}

Status error_status(const GError *error) {
    return g_str_has_prefix(g_quark_to_string(error->domain), "gpuqsim") ? (Status)error->code : STATUS_FAULT;
}
