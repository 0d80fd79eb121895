/* JSON output, on yajl's generator. */
#pragma once

#include <protobuf-c/protobuf-c.h>
#include <stdio.h>
#include <yajl/yajl_gen.h>

void json_string(yajl_gen json, const char *text);
void json_strings(yajl_gen json, char *const *texts, size_t count);
void json_double(yajl_gen json, double value);

/* As a string, because JavaScript and jq round integers above 2^53. */
void json_id(yajl_gen json, uint64_t id);

/* Any message, under its fields' proto names. Only absent submessages are left out. */
void json_message(yajl_gen json, const ProtobufCMessage *message);

/* Writes the finished value and a newline, and readies the generator for another. */
void json_write_line(yajl_gen json, FILE *file);
