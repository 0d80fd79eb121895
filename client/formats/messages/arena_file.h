/* An arena as JSON, under the field names of the wire contract. */
#pragma once

#include "client/formats/files/text.h"
#include "proto/contract.h"

/* Bounds, a wall or a pose may also be a list of its numbers. The caller frees the arena with
 * enad__v1__arena__free_unpacked. */
Enad__V1__Arena *read_arena(const Text *text, GError **error);
