/* Shares out the memory that enad may use. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Larger requests are decoded on a worker. */
enum {
    MAX_INLINE_REQUEST_BYTES = 32 << 10
};

/* In bytes. */
struct budget {
    uint64_t total;
    /* Of the address space, if that is limited too; otherwise 0. */
    uint64_t addresses;
    uint64_t cache;
    /* The input and output of all connections. */
    uint64_t buffers;
    /* One request, and all large ones under way. Decoded, they take up to twelve times as much. */
    uint64_t request;
    uint64_t requests;
};

/* A `total` of 0 means three quarters of what the machine or the control group has. */
struct budget budget_new(uint64_t total, uint64_t cache);

/* Fails if the process is using more than it may. */
bool budget_check(const struct budget *budget, GError **error);

/* What a request of this length may take once it is decoded. */
size_t budget_decoding_room(const struct budget *budget, size_t length);

/* How much of `requests` it holds while under way, were it made of the costliest parts. */
size_t budget_charge(const struct budget *budget, size_t length);
bool budget_has_room(const struct budget *budget, size_t bytes);
