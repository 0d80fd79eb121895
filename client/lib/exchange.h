/* Requests and responses as frames, on a connection that is open. */
#pragma once

#include "client/lib/connection.h"

/* `size` is the request's packed size. */
EnadResult exchange_send(EnadClient *client, const Enad__V1__Request *request, size_t size);
EnadResult exchange_send_packed(EnadClient *client, const uint8_t *request, size_t size);

/* Receives the next response, which must belong to this request. */
EnadResult exchange_receive(EnadClient *client, const Enad__V1__Request *request,
                            Enad__V1__Response **response);

/* Sends the request, and receives its response. */
EnadResult exchange_call(EnadClient *client, const Enad__V1__Request *request,
                         Enad__V1__Response **response);
