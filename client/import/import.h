/* Stores what a log holds and the daemon does not. Nothing is sent until all of it is checked. */
#pragma once

#include "client/import/store/additions.h"

/* Reads the log into the spool. Bad rows are reported through the log, and are no failure. */
bool import_prepare(Import *import, Log *log, EnadClient *client, GError **error);
void import_clear(Import *import);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Import, import_clear)
