/* Episodes in the forms that import reads back without loss. Check the file for write errors. */
#pragma once

#include "client/common/calls.h"
#include "client/formats/files/json_writer.h"

/* `renamed` is NULL, or has old and present names of nodes in turn. */
void write_episode_json(yajl_gen json, const Episode *episode, const GPtrArray *renamed,
                        FILE *file);
void write_episode_csv_header(FILE *file);
void write_episode_csv(yajl_gen json, const Episode *episode, const GPtrArray *renamed, FILE *file);
