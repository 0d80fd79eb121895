/* The cognitive map, drawn as an unrolled globe. */
#pragma once

#include "client/cli/drawings/svg.h"

bool write_globe_svg(const Enad__V1__GetCognitiveMapResponse *map, const char *caption,
                     const char *path, GError **error);
