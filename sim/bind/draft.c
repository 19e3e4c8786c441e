#include "sim/bind/draft.h"

bool draft_refuse(Draft *draft, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(draft->error, STATUS_BAD_INPUT, "%s", reason);
}

void draft_note(Draft *draft, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    draft->notes = words_with(draft->scratch, draft->notes, arena_text(draft->scratch, text));
}

ClaimRule claim_rule(Method method) {
    static const ClaimRule rules[] = {
        [PER_HOST] = CLAIM_PER_HOST, [PER_TASK] = CLAIM_PER_TASK, [PER_JOB] = CLAIM_PER_JOB};
    return rules[method];
}

bool draft_narrow(Draft *draft, const HostSet **hosts, const HostSet *filter) {
    const HostSet *left = host_sets_and(draft->binder->sets, *hosts, filter);
    if (host_set_size(left) == 0)
        return false;
    *hosts = left;
    return true;
}

bool draft_refuse_tasks(Draft *draft) {
    return draft_refuse(draft, "more tasks than TASKLIMIT allows (%d)", draft->rules.max_tasks);
}

bool draft_limit_tasks(Draft *draft, int32_t *min_tasks, int32_t *max_tasks) {
    const JobRules *rules = &draft->rules;
    if (*min_tasks > MAX_SLOTS)
        return draft_refuse(draft, "it needs more slots than the cluster has");
    if (*min_tasks > rules->max_tasks)
        return draft_refuse_tasks(draft);
    if (*max_tasks < rules->min_tasks)
        return draft_refuse(draft, "fewer tasks than TASKLIMIT allows (%d)", rules->min_tasks);
    *min_tasks = MAX(*min_tasks, rules->min_tasks);
    *max_tasks = MIN(*max_tasks, rules->max_tasks);
    return true;
}
