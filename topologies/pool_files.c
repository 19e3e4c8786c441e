#include "topologies/pool_files.h"

#include <string.h>

Node *pool_file_documents(const char *path, GError **error) {
    Node *documents = yaml_read_documents(path, error);
    char *quoted = documents || !error ? NULL : strstr((*error)->message, "repeated key '");
    if (quoted)
        quoted[strlen("repeated key")] = '\0';
    return documents;
}
