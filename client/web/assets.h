/* The page's files, which are built into the program. */
#pragma once

#include "client/web/reply.h"

Reply asset_at(const char *path);
