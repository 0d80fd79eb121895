/* A client's life and its calls. enad.h declares the public part. */
#pragma once

#include "client/lib/connection.h"

/* enad_send without its refusal of subscriptions. */
EnadResult client_send(EnadClient *client, const Enad__V1__Request *request);
