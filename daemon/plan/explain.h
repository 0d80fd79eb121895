/* Recomputes the contributors of a past decision, as of its version. */
#pragma once

#include "daemon/plan/decision.h"

/* Gives the reply its decisive episodes. */
void explain_dry_run(const struct workspace *workspace, const struct plan *plan);

/* Fills in `count` contributors from `offset` on, and the next page's token. The response already
 * has its decision. */
void explain_page(const struct workspace *workspace, const struct basis *basis, size_t offset,
                  size_t count, Enad__V1__ExplainResponse *response);
