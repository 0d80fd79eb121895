/* Threads for what would hold up the loop. They yield the processor to it.
 *
 * libuv's own pool will not do: the loop spins while a thread is in the middle of waking it, and a
 * thread of a lower priority is often stopped just there. */
#pragma once

#include <glib.h>
#include <uv.h>

struct work {
    /* On a worker, and then on the loop. */
    void (*run)(void *data);
    void (*done)(void *data);
    void *data;
};

/* They keep the loop running only while they have work. */
struct workers *workers_new(uv_loop_t *loop);
/* All work must be done. The loop must run once more. */
void workers_close(struct workers *workers);

void workers_submit(struct workers *workers, struct work *work);
