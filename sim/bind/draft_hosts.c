/* Which hosts a request may use: those of its queue, -m and -U, less what labels and select[] rule out. */
#include "sim/bind/draft.h"

#include "core/base/bitset.h"
#include "core/base/parse.h"
#include "core/lsf/load_index.h"
#include "core/lsf/select.h"

#include <string.h>

/* What -m says. */
typedef struct {
    const HostSet *hosts;
    const int32_t *preference;
    const char *unknown; /* the first word that names no host */
    bool first_host;     /* a word is marked with "!" */
} HostList;

/* An expression of select[], bound once. */
typedef struct {
    const Select *select;
    const HostSet *hosts; /* where it holds, if it is fixed */
    const Word *assumed;
    const char *text, *absent;
} Selection;

typedef struct {
    const HostOrder *order;
    const Word *assumed;
} Ordering;

static bool host_is_open(const Cluster *cluster, HostId host, const void *data G_GNUC_UNUSED) {
    return cluster->hosts[host].capacity[RESOURCE_CPU] > 0;
}

static bool host_in_bitset(const Cluster *cluster G_GNUC_UNUSED, HostId host, const void *bits) {
    return bitset_has(*(const uint64_t *const *)bits, host);
}

/* `label` is a name, or "name=value". */
static bool host_lacks_label(const Cluster *cluster, HostId host, const void *label) {
    const char *text = label;
    const size_t length = strcspn(text, "=");
    for (uint32_t i = 0; i < cluster->hosts[host].label_count; i++) {
        const Label *own = &cluster->hosts[host].labels[i];
        if (strncmp(own->name, text, length) == 0 && own->name[length] == '\0')
            return text[length] && g_strcmp0(own->value, text + length + 1) != 0;
    }
    return true;
}

static bool host_is_selected(const Cluster *cluster, HostId host, const void *select) {
    return select_holds(*(const Select *const *)select, &(HostLoad){.cluster = cluster, .host = host});
}

/* For a bitset of the scenario, which is known by its address. */
static const HostSet *scenario_hosts(Draft *draft, const uint64_t *bits) {
    return host_sets_where(draft->binder->sets, host_in_bitset, &bits, sizeof bits);
}

/* Cuts "!" and "+n" off a word of -m, and gives n. A bare "+" is 1. */
static int32_t host_word_cut(char *word, HostList *list) {
    char *plus = strrchr(word, '+');
    int64_t level = 0;
    if (plus && plus[1] == '\0')
        level = 1;
    if (plus && (level || (parse_integer(plus + 1, &level) && level >= 0)))
        *plus = '\0';
    if (g_str_has_suffix(word, "!")) {
        word[strlen(word) - 1] = '\0';
        list->first_host = true;
    }
    return (int32_t)CLAMP(level, 0, INT32_MAX);
}

static void host_list_read(Binder *binder, const char *text, HostList *list) {
    const uint32_t count = binder->cluster->host_count;
    g_autofree uint64_t *listed = bitset_new(count), *named = bitset_new(count);
    g_autofree int32_t *levels = strchr(text, '+') ? g_new0(int32_t, count) : NULL;
    int32_t others = -1;
    g_auto(GStrv) words = g_strsplit_set(text, " \t\n", -1);
    for (char **word = words; *word; word++) {
        const int32_t level = host_word_cut(*word, list);
        memset(named, 0, bitset_words(count) * sizeof *named);
        if (g_str_equal(*word, "others"))
            others = level;
        else if (**word && !cluster_select_hosts(binder->cluster, *word, named) && !list->unknown)
            list->unknown = arena_text(binder->work, *word);
        BITSET_EACH (host, named, count) {
            bitset_add(listed, host);
            if (levels)
                levels[host] = MAX(levels[host], level);
        }
    }
    for (HostId host = 0; others >= 0 && host < count; host++) {
        if (levels && !bitset_has(listed, host))
            levels[host] = others;
        bitset_add(listed, host);
    }
    list->hosts = host_sets_of(binder->sets, listed);
    list->preference = levels ? binder_copy(binder, levels, count, sizeof *levels) : NULL;
}

static const HostList *host_list_find(Binder *binder, const char *text) {
    void **slot = memo_slot(binder->host_lists, text, strlen(text));
    if (!*slot)
        host_list_read(binder, text, *slot = arena_array(binder->work, HostList, 1));
    return *slot;
}

const int32_t *draft_host_preference(Draft *draft) {
    return draft->bsub->hosts ? host_list_find(draft->binder, draft->bsub->hosts)->preference : NULL;
}

static bool narrow_to_list(Draft *draft) {
    const HostList *list = host_list_find(draft->binder, draft->bsub->hosts);
    if (list->first_host)
        draft_note(draft, NOT_MODELLED, "the choice of a first host, -m host!,");
    if (list->unknown && !binder_has_history(draft->binder))
        return draft_refuse(draft, "-m names %s, which is no host or host group", list->unknown);
    if (list->unknown) {
        draft_note(draft, "-m names hosts that the scenario lacks; they were passed over");
        if (host_set_size(list->hosts) == 0)
            return true;
    }
    return draft_narrow(draft, &draft->hosts, list->hosts) ||
           draft_refuse(draft, "-m names no open host of its queue");
}

static bool narrow_to_reservation(Draft *draft) {
    const Scenario *scenario = draft->binder->scenario;
    const char *name = draft->bsub->reservation;
    for (uint32_t i = 0; i < scenario->reservation_count; i++)
        if (g_str_equal(scenario->reservations[i].name, name)) {
            draft->reservation = i;
            return draft_narrow(draft, &draft->hosts,
                                scenario_hosts(draft, scenario->reservations[i].hosts)) ||
                   draft_refuse(draft, "it may use no host of reservation %s", name);
        }
    if (!binder_has_history(draft->binder))
        return draft_refuse(draft, "unknown reservation %s", name);
    draft_note(draft, "-U names a reservation that the scenario lacks; it was passed over");
    return true;
}

static bool narrow_by_labels(Draft *draft, const char *const *avoided) {
    for (; avoided && *avoided; avoided++)
        if (!draft_narrow(
                draft, &draft->hosts,
                host_sets_where(draft->binder->sets, host_lacks_label, *avoided, strlen(*avoided) + 1)))
            return draft_refuse(draft, "every host that it may use has %s, which is in avoid_labels",
                                *avoided);
    return true;
}

bool draft_choose_hosts(Draft *draft, const Application *application) {
    draft->hosts = scenario_hosts(draft, draft->queue->hosts);
    if (!draft_narrow(draft, &draft->hosts, host_sets_where(draft->binder->sets, host_is_open, NULL, 0)))
        return draft_refuse(draft, "its queue has no open host");
    return (!draft->bsub->hosts || narrow_to_list(draft)) &&
           (!draft->bsub->reservation || narrow_to_reservation(draft)) &&
           narrow_by_labels(draft, draft->queue->rules.avoid_labels) &&
           (!application || narrow_by_labels(draft, application->rules.avoid_labels));
}

static SelectScope scope_new(const Binder *binder) {
    return (SelectScope){.arena = binder->model->arena,
                         .cluster = binder->cluster,
                         .policy = &binder->scenario->policy,
                         .labels = binder->labels};
}

static const Selection *selection_find(Binder *binder, const Expr *expr) {
    g_autoptr(GString) text = g_string_new(NULL);
    expr_print(expr, text);
    void **slot = memo_slot(binder->selects, text->str, text->len);
    if (*slot)
        return *slot;
    SelectScope scope = scope_new(binder);
    const Select *select = select_bind(&scope, expr);
    Selection *selection = *slot = arena_array(binder->work, Selection, 1);
    *selection = (Selection){select, NULL, scope.assumed, arena_text(binder->work, text->str), scope.absent};
    if (select_is_fixed(select))
        selection->hosts = host_sets_where(binder->sets, host_is_selected, &select, sizeof select);
    return selection;
}

/* Settles each fixed term of a conjunction in the chunk's hosts, and gathers the others. */
static bool select_settle(Draft *draft, const Expr *expr, Chunk *chunk, const Expr **changing) {
    if (expr->kind == EXPR_AND)
        return select_settle(draft, expr->left, chunk, changing) &&
               select_settle(draft, expr->right, chunk, changing);
    const Selection *term = selection_find(draft->binder, expr);
    for (const Word *name = term->assumed; name; name = name->next)
        draft_note(draft, "select[] on %s is taken to hold on hosts with no label of that name", name->text);
    if (!term->hosts)
        *changing = expr_and(draft->scratch, *changing, expr);
    if (!term->hosts || draft_narrow(draft, &chunk->hosts, term->hosts))
        return true;
    if (!term->absent)
        return draft_refuse(draft, "no host that it may use meets select[%s]", term->text);
    if (!binder_has_history(draft->binder))
        return draft_refuse(draft, "no host meets select[%s]: none has the label %s", term->text,
                            term->absent);
    draft_note(draft, "select[%s] was passed over, as no host has the label %s", term->text, term->absent);
    return true;
}

static GString *words_key(const Word *words) {
    GString *key = g_string_new(NULL);
    words_print(words, ":", key);
    return key;
}

static const HostOrder *order_find(Draft *draft, const Word *names) {
    g_autoptr(GString) key = words_key(names);
    void **slot = memo_slot(draft->binder->orders, key->str, key->len);
    if (!*slot) {
        SelectScope scope = scope_new(draft->binder);
        Ordering *made = *slot = arena_array(draft->binder->work, Ordering, 1);
        made->order = host_order_bind(&scope, names);
        made->assumed = scope.assumed;
    }
    const Ordering *ordering = *slot;
    for (const Word *name = ordering->assumed; name; name = name->next)
        draft_note(draft, NOT_MODELLED, arena_printf(draft->scratch, "order[%s]", name->text));
    return ordering->order;
}

bool draft_select(Draft *draft, const ResTerm *term, Chunk *chunk) {
    const Expr *changing = NULL;
    if (term->select && !select_settle(draft, term->select, chunk, &changing))
        return false;
    chunk->select = changing ? selection_find(draft->binder, changing)->select : NULL;
    chunk->order = term->order ? order_find(draft, term->order) : NULL;
    return true;
}

/* Whether same[] can tell hosts apart by it. Hosts of one type are of one model. */
static bool same_knows(const Binder *binder, const char *name) {
    LoadIndex index;
    return names_find(binder->labels, name) != NO_NAME || g_str_equal(name, "model") ||
           (load_index_find(binder->cluster, name, &index) && index.trend == TREND_FIXED);
}

/* Appends a host's value of a name that same[] knows. False if it has none. */
static bool same_value(const Binder *binder, HostId id, const char *name, GString *key) {
    const Host *host = &binder->cluster->hosts[id];
    LoadIndex index;
    if (load_index_find(binder->cluster, name, &index) && index.trend == TREND_FIXED) {
        const IndexValue value =
            load_index_value(&index, &(HostLoad){.cluster = binder->cluster, .host = id});
        g_string_append_printf(key, "%s %a\n", value.text ? value.text : "", value.number);
        return value.defined;
    }
    const Label *label = host_label(host, name);
    if (label)
        g_string_append_printf(key, "=%s\n", label->value ? label->value : "");
    else
        g_string_append_printf(key, "%u\n", host->type);
    return label || g_str_equal(name, "model");
}

static const HostSet **host_groups_make(Binder *binder, const Word *names) {
    const uint32_t count = binder->cluster->host_count;
    g_autoptr(Names) values = names_new();
    g_autoptr(GString) key = g_string_new(NULL);
    /* The hosts of each value are chained, and both arrays hold HostId + 1. */
    g_autofree uint32_t *last = g_new0(uint32_t, count + 1), *previous = g_new0(uint32_t, count + 1);
    for (HostId host = 0; host < count; host++) {
        const Word *name = names;
        for (g_string_truncate(key, 0); name && same_value(binder, host, name->text, key);)
            name = name->next;
        const NameId value = name ? NO_NAME : names_intern(values, key->str, key->len);
        previous[host] = last[value];
        last[value] = host + 1;
    }
    const HostSet **groups = arena_array(binder->work, const HostSet *, names_count(values));
    for (NameId value = 1; value < names_count(values); value++) {
        g_autofree uint64_t *bits = bitset_new(count);
        for (uint32_t next = last[value]; next; next = previous[next - 1])
            bitset_add(bits, next - 1);
        groups[value - 1] = host_sets_of(binder->sets, bits);
    }
    return groups;
}

const HostSet *const *draft_host_groups(Draft *draft, const Word *names) {
    const Word *known = NULL;
    for (; names; names = names->next)
        if (same_knows(draft->binder, names->text))
            known = words_with(draft->scratch, known, names->text);
        else if (!g_str_equal(names->text, "type"))
            draft_note(draft, "same[%s] was passed over, as no host has that label", names->text);
    if (!known)
        return NULL;
    g_autoptr(GString) key = words_key(known);
    void **slot = memo_slot(draft->binder->host_groups, key->str, key->len);
    if (!*slot)
        *slot = host_groups_make(draft->binder, known);
    return *slot;
}
