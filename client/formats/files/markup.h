/* Tells documents from tables. */
#pragma once

#include "client/formats/files/text.h"

/* Whether all of its first lines are YAML's keys and list items. A table's title may be one too. */
bool looks_like_yaml(const Text *text);

/* "XML", "YAML" or NULL. */
const char *markup_language(const Text *text);
