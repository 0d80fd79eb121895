/* Episodes in the forms that import reads back without loss. Check the file for write errors. */
#pragma once

#include "client/common/calls.h"
#include "client/formats/files/json_writer.h"

void write_episode_json(yajl_gen json, const Episode *episode, FILE *file);
void write_episode_csv_header(FILE *file);
void write_episode_csv(yajl_gen json, const Episode *episode, FILE *file);
