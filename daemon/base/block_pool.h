/* Blocks for large pools, shared by all threads.
 *
 * From malloc, each thread that had decoded a large request would keep megabytes at the top of a
 * heap of its own, where malloc_trim does not reach. */
#pragma once

enum {
    POOL_BLOCK_BYTES = 64 << 10
};

void *block_pool_take(void);
void block_pool_put(void *block);

/* Gives the system the pool's spare blocks and malloc's free pages. */
void give_back_free_memory(void);
