/* Says why an action is closed to a request. */
#pragma once

#include "daemon/plan/barriers.h"

#define VETO(kind) ENAD__V1__VETO_KIND__VETO_KIND_##kind

/* For a vetoed action: the cause, with the episode behind it. */
Enad__V1__Veto *veto_describe(const struct barriers *barriers, uint32_t action);

/* Such a veto as a clause that follows the action's name. */
char *veto_word(const struct barriers *barriers, const Enad__V1__Veto *veto);
