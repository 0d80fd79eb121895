/* JSON Lines as records. Numbers keep their spelling. */
#pragma once

#include "client/formats/tables/record.h"

void read_json_lines(const Text *text, Columns *columns, RecordVisitor visit, void *data);

/* Replaces the field's values with those of a JSON array. Sets the record's problem on failure. */
void read_json_list(Record *record, Field *field, const char *json);

/* yajl would turn half of a surrogate pair into '?', and so merge different names. */
bool json_has_half_a_character(const char *json, size_t size);
