/* The gRPC framing: the calls of one HTTP/2 connection, which go on side by side. */
#pragma once

#include "daemon/net/framing.h"

extern const struct framing GRPC_FRAMING;
