/* Deletes episodes, on request or by age and number. Both make their own transaction. */
#pragma once

#include "daemon/writer/writer.h"

/* 0 means no limit. */
struct retention {
    uint64_t episodes;
    int64_t age_us;
};

bool forgetting_apply_request(struct writer *writer, const Enad__V1__ForgetEpisodesRequest *request,
                              struct pool *pool, Enad__V1__ForgetEpisodesResponse *response,
                              GError **error);

/* Unless `exact`, waits until a limit is passed by enough to be worth the work. */
bool forgetting_apply_retention(struct writer *writer, struct retention retention, bool exact,
                                GError **error);
