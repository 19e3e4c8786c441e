/* What the files of this folder know of Settings. */
#pragma once

#include "sim/scenario/settings.h"
#include "topologies/node_list.h"
#include "topologies/topologies.h"

/* The pool that `cluster.nodes` becomes. */
#define NODES_POOL "nodes"

/* What would make the name of a host, pool or group ambiguous in a list of hosts or in the jobs CSV. */
#define NOT_IN_NAMES " \t\n,:;*[]"

typedef struct {
    HostType type; /* not set for a node list's pool */
    Listing listing;
} PoolHardware;

struct Settings {
    /* What was given: the file with --trace, --hosts and --lsf, and then flag, KEY=VALUE, flag, ... */
    Node *given;
    GPtrArray *assignments;
    const char *path; /* of the file; interned, or NULL */

    /* What follows from it. Files are read here, so that building a scenario reads none. */
    Node *tree;
    LsfDir *lsf; /* or NULL */
    char *lsf_path;
    NodeList *nodes;        /* or NULL */
    PoolHardware *hardware; /* for each pool of the tree */
    GPtrArray *inputs;      /* the paths of the files that are read */
    Warnings warnings;
};

/* Puts --trace, --lsf and --hosts in a checked tree, which stays checked. */
bool settings_put_flags(Node *tree, const SettingsInput *input, GError **error);

/* Fills in a checked tree's pools from the files that it names, and leaves each with `names` or `count`. */
bool settings_fill_pools(Settings *settings, Node *tree, GError **error);

/* Loads each pool's host type, once `tree` is set. */
bool settings_load_hardware(Settings *settings, GError **error);
