/* Deletes episodes, in a transaction of its own. */
#pragma once

#include "daemon/writer/writer.h"

enum motive {
    MOTIVE_RETENTION,
    /* An import must not bring these back. */
    MOTIVE_REQUEST,
    MOTIVE_FRESH_START,
};

/* The sequence numbers ascend. */
bool forgetting_remove(struct writer *writer, const GArray *sequences, enum motive motive,
                       GError **error);

bool forgetting_apply_request(struct writer *writer, const Enad__V1__ForgetEpisodesRequest *request,
                              struct pool *pool, Enad__V1__ForgetEpisodesResponse *response,
                              GError **error);
