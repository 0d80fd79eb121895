/* Finds misspellings in files that do not declare their names, where each spelling makes a new one.
 */
#pragma once

#include <glib.h>

/* The names so far, and the first name of each plain form. */
typedef GHashTable SimilarNames;

SimilarNames *similar_names_new(void);

/* Adds a name. The first time, returns an earlier name that differs from it only in case,
 * Unicode form, or spaces and full stops at its end. Otherwise returns NULL. */
const char *similar_names_add(SimilarNames *names, const char *name);
