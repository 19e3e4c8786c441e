/* Files that describe a pool, each read into a mapping with a pool's keys. They hold much else, secrets
 * included: only the keys that are needed are kept, and no message quotes any other. */
#pragma once

#include "core/text/tree.h"

/* The variables of IBM's Terraform for LSF (IBM-Cloud/hpc-cluster-lsf), as HCL or, by the file's ending,
 * JSON. */
Node *tfvars_read(const char *path, GError **error);

/* The one MachineSet of a file, with any MachineAutoscaler for it. */
Node *machineset_read(const char *path, GError **error);

/* yaml_read_documents, with errors that quote nothing of the file. */
Node *pool_file_documents(const char *path, GError **error);

/* Reads a count of hosts, from `least` up. A node that is absent or null leaves it as it is. */
bool pool_file_count(const Node *node, const char *name, int64_t least, int64_t *count, GError **error);
