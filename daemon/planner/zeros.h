/* Tables of zeros that each thread keeps at hand. A plan sets few entries in a table as large as
 * the site, so resetting those is far cheaper than clearing a fresh one. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* It has at least `length` bytes. */
GArray *zeros_borrow(guint length);

/* On the same thread, and all zeros again. */
void zeros_return(GArray *table);
