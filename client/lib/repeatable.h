#pragma once

#include <stdbool.h>

#include "enad.pb-c.h"

/* Whether sending the request again is harmless if it was carried out the first time. */
bool is_repeatable(const Enad__V1__Request *request);

/* Whether the daemon can tell a repeat of it. */
bool is_identified(const Enad__V1__Episode *episode);
