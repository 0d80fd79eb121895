/* The daemon's reading calls, as JSON. */
#pragma once

#include "client/common/calls.h"
#include "client/web/reply.h"

/* The call's field in Request, or NULL unless the inspector may make that call. */
const ProtobufCFieldDescriptor *api_find(const char *name);

Reply api_call(EnadClient *client, const ProtobufCFieldDescriptor *call, const GString *json);
