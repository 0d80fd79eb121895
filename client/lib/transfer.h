/* Moves bytes between a client's buffers and its socket, through TLS if it has that.
 * Failures set errno. */
#pragma once

#include "client/lib/connection.h"

/* Sends `output`, which is spent afterwards. */
bool transfer_send(EnadClient *client, int64_t deadline);

/* Returns the next `size` bytes of input, valid until the next transfer, or NULL. */
const uint8_t *transfer_take(EnadClient *client, size_t size, int64_t deadline);

/* Adds what has arrived to `input`, without waiting. */
bool transfer_read(EnadClient *client);

/* Sets *error, in place of errno, if the server is at fault and not the network. */
bool transfer_handshake(EnadClient *client, int64_t deadline, GError **error);
