/* Hash functions for GHashTable whose collisions a client cannot arrange. */
#pragma once

#include <glib.h>

guint hash_bytes(const void *bytes, size_t length);
guint hash_text(const void *text);
/* For a 64-bit number stored in the pointer. */
guint hash_number(const void *key);

guint64 hash_wide(guint64 number);
