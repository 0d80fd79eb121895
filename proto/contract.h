/* The limits and validity rules of the wire contract, shared by the daemon and its clients. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "enad.pb-c.h"

#define ENAD_DEFAULT_ADDRESS "127.0.0.1:7433"

enum {
    FRAME_HEADER_BYTES = 4,
    MAX_FRAME_BYTES = 16 << 20,
    MAX_NAME_BYTES = 255,
    MAX_REASON_BYTES = 1024,
    MAX_EPISODE_NODES = 100000,
    MAX_EPISODE_BYTES = 8 << 20,
    MAX_EPISODE_TAGS = 64,
    MAX_BATCH_EPISODES = 100000,
    MAX_STEP_SECONDS = 1000000,
    MAX_CODE_BITS = 1024,
    MAX_METRES = 100000000,
    MAX_CONTEXT_TAGS = 256,
    MAX_ALTERNATIVES = 3,
    MAX_SCOPE_NAMES = 64,
    MAX_LIST_ENTRIES = 10000,
    MAX_PAGE_SIZE = 10000,
    MAX_REPORT_ROWS = 100,
    MAX_REPORT_EPISODES = 1000,
    MAX_TTL_SECONDS = 10 * 366 * 24 * 3600,
};

/* Errors in this domain have an Enad__V1__ErrorCode as their code. */
#define ENAD_ERROR g_quark_from_static_string("enad-error")

/* Sets *error and evaluates to false. */
#define FAIL(error, code, ...)                                                                     \
    (g_set_error(error, ENAD_ERROR, ENAD__V1__ERROR_CODE__ERROR_CODE_##code, __VA_ARGS__), false)

bool check_text(const char *field, const char *text, size_t max_bytes, GError **error);
bool check_name(const char *field, const char *name, GError **error);
bool check_names(const char *field, char *const *names, size_t count, size_t max_count,
                 GError **error);
bool check_count(const char *field, size_t count, size_t max_count, GError **error);
bool check_range(const char *field, double value, double min, double max, GError **error);
bool check_finite(const char *field, double value, GError **error);
bool check_position(const char *field, double x, double y, GError **error);
bool check_region(const char *field, const Enad__V1__Region *region, GError **error);
bool check_code(const char *field, const Enad__V1__Code *code, GError **error);
bool check_date(const char *field, int64_t time_us, GError **error);
bool check_episode(const Enad__V1__Episode *episode, GError **error);
/* With a higher limit than MAX_EPISODE_BYTES. */
bool check_episode_within(const Enad__V1__Episode *episode, size_t max_bytes, GError **error);
/* Only the fields that a request gives. */
bool check_inhibition(const Enad__V1__Inhibition *record, GError **error);
bool check_attribute(const Enad__V1__NodeAttribute *attribute, GError **error);
bool check_renaming(const Enad__V1__RenameNodeRequest *request, GError **error);

static inline size_t episode_visit_count(const Enad__V1__Episode *episode)
{
    return MAX(episode->n_nodes, MAX(episode->n_codes, episode->n_poses));
}

static inline size_t episode_step_count(const Enad__V1__Episode *episode)
{
    return episode_visit_count(episode) - (episode->ends_unknown ? 0 : 1);
}

bool names_contain(char *const *names, size_t count, const char *name);

/* Splits HOST:PORT or [IPV6]:PORT. The caller frees both parts. */
bool split_address(const char *address, char **host, char **port, GError **error);
