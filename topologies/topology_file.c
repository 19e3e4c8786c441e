/* Reads a topology file, tells its kind from its content, and remembers what it said. */
#include "core/text/source.h"
#include "topologies/draft.h"

#include <string.h>

static char *text_read(const char *path, GError **error) {
    g_autoptr(Source) source = source_open(path, error);
    if (!source)
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) failure = NULL;
    for (Slice line; !failure && source_line(source, &line, &failure);) {
        g_string_append_c(g_string_append_len(text, line.text, (gssize)line.length), '\n');
        if (text->len > (size_t)MAX_TOPOLOGY_MIB << 20)
            fail_at(&failure, (Where){path, 0}, "larger than the limit of %d MiB for a topology file",
                    MAX_TOPOLOGY_MIB);
    }
    if (!failure)
        return g_string_free(g_steal_pointer(&text), FALSE);
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}

static bool file_parse(const char *path, HostDraft *draft, GError **error) {
    g_autofree char *text = text_read(path, error);
    if (!text)
        return false;
    draft_start(draft, (Where){g_intern_string(path), 0});
    g_autofree char *name = g_filename_display_basename(path);
    g_strlcpy(draft->type.name, name, sizeof draft->type.name);
    const char *start = text + strspn(text, " \t\r\n");
    return *start == '<' ? hwloc_xml_read(start, draft, error) : nvidia_smi_read(text, draft, error);
}

/* Each run of a study asks again, and must get the same host even if the file is a pipe or has changed. */
bool topology_file_read(const char *path, HostDraft *draft, GError **error) {
    static GMutex lock;
    static GHashTable *drafts;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    if (!drafts)
        drafts = g_hash_table_new(g_str_hash, g_str_equal);
    const HostDraft *known = g_hash_table_lookup(drafts, path);
    if (known) {
        *draft = *known;
        return true;
    }
    if (!file_parse(path, draft, error))
        return false;
    g_hash_table_insert(drafts, g_strdup(path), g_memdup2(draft, sizeof *draft));
    return true;
}
