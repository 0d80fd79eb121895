/* gRPC's reflection service, from descriptors that are built in. v1 and v1alpha share messages. */
#pragma once

#include "daemon/base/pool.h"

/* The ServerReflectionResponse, or NULL and an error if the bytes are no request. */
const ProtobufCMessage *reflection_answer(struct pool *pool, const uint8_t *bytes, size_t length,
                                          GError **error);
