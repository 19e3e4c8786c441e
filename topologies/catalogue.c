#include "topologies/catalogue.h"

#include "core/base/vec.h"

#include <math.h>
#include <string.h>

extern const char catalogue_yaml[];

typedef struct {
    Node *document;
    VEC(CatalogueEntry) entries;
    VEC(const char *) names;
} Catalogue;

static Listing listing_read(const Node *section, const char *name) {
    const char *price = node_text(node_get(section, "prices"), name);
    return (Listing){.cloud = g_strcmp0(node_text(section, "cloud"), "true") == 0,
                     .price = price ? g_ascii_strtod(price, NULL) : NAN,
                     .priced = price ? node_text(section, "priced") : NULL,
                     .maker = node_text(section, "maker"),
                     .source = node_text(section, "source")};
}

static void *catalogue_parse(void *storage) {
    Catalogue *catalogue = storage;
    catalogue->document = yaml_read_text(catalogue_yaml, "catalogue.yaml", NULL);
    g_assert(catalogue->document);
    for (uint32_t s = 0; s < catalogue->document->count; s++) {
        const Node *section = catalogue->document->items[s], *types = node_get(section, "types");
        for (uint32_t t = 0; t < types->count; t++) {
            const char *name = types->items[t]->key;
            *vec_add(&catalogue->entries) =
                (CatalogueEntry){name, types->items[t], listing_read(section, name)};
            *vec_add(&catalogue->names) = name;
        }
    }
    *vec_add(&catalogue->names) = NULL;
    return catalogue;
}

/* Parsed once for the process, and never changed. */
static const Catalogue *catalogue_get(void) {
    static Catalogue catalogue;
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, catalogue_parse, &catalogue);
}

const CatalogueEntry *catalogue_find(const char *name) {
    static const char azure_prefix[] = "standard-";
    g_autofree char *plain = g_strdelimit(g_ascii_strdown(name, -1), "_", '-');
    const char *wanted = g_str_has_prefix(plain, azure_prefix) ? plain + strlen(azure_prefix) : plain;
    const Catalogue *catalogue = catalogue_get();
    VEC_EACH (entry, &catalogue->entries)
        if (strcmp(entry->name, wanted) == 0)
            return entry;
    return NULL;
}

const char *const *catalogue_names(void) {
    return catalogue_get()->names.items;
}
