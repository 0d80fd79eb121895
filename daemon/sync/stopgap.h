/* Carries closures and renewals both ways, on a connection of its own, while they or their link
 * wait for the writer. It never waits for the writer itself. The link does it all again later. */
#pragma once

#include "daemon/sync/session.h"

bool stopgap_is_needed(struct link *link);

/* Returns when it has not been needed for a while, or false when the connection fails. */
bool stopgap_run(struct link *link);
