/* Recomputes the contributors of a past decision, as of its version. */
#pragma once

#include "daemon/memory/basis.h"
#include "daemon/plan/workspace.h"

/* Fills in `count` contributors from `offset` on, and the next page's token. The response already
 * has its decision. */
void explain_page(const struct workspace *workspace, const struct basis *basis, size_t offset,
                  size_t count, Enad__V1__ExplainResponse *response);
