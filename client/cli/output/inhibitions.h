/* Listing inhibitions. */
#pragma once

#include "client/cli/output/print.h"

/* The node, edge or region that it closes. */
const char *phrase_closed(const Enad__V1__Inhibition *inhibition);

/* "" for everyone. Accepts NULL. */
const char *phrase_scope(const Enad__V1__Scope *scope);

void print_inhibitions(Enad__V1__Inhibition *const *inhibitions, size_t count);
