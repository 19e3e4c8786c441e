#include "core/lsf/past_limit.h"

static GQuark limit_domain(void) {
    return g_quark_from_static_string("gpuqsim-limit");
}

bool fail_past_limit(GError **error, const char *what, int limit) {
    g_set_error(error, limit_domain(), STATUS_BAD_INPUT, "%s is past the limit of %d", what, limit);
    return false;
}

bool error_is_past_limit(const GError *error) {
    return error && error->domain == limit_domain();
}
