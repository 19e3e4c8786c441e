/* A kind of machine: its processors, memory, GPUs and the links between them. A plain value. */
#pragma once

#include "core/model/gpu.h"

typedef struct {
    char name[128];
    int32_t sockets, cores_per_socket, threads_per_core;
    Amount mem_mib; /* or UNLIMITED */
    int32_t gpu_count;
    Gpu gpus[MAX_HOST_GPUS];
    /* NVLinks or xGMI links between each pair; 0 on the diagonal. */
    uint8_t links[MAX_HOST_GPUS][MAX_HOST_GPUS];
} HostType;

/* Whether two descriptions are equal in all but name. */
bool host_type_equal(const HostType *a, const HostType *b);

/* Whether the GPUs of a mask are connected by links among themselves, directly or not. One GPU always is. */
bool host_type_connects(const HostType *type, uint32_t gpus);

/* The size of the largest group of them that is so connected. */
int32_t host_type_most_connected(const HostType *type, uint32_t gpus);

/* Whether the links between two GPUs depend only on whether they share a socket. */
bool host_type_links_alike(const HostType *type);
