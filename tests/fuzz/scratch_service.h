/* A service on a new database, in a temporary directory. */
#pragma once

#include <glib/gstdio.h>

#include "daemon/rpc/service.h"

struct scratch {
    char *directory;
    char *path;
    struct service *service;
};

static inline struct service *open_service(const char *path)
{
    struct service_options options = {
        .store = {.path = path, .max_decisions = 8, .retention.episodes = 32},
        .cache_bytes = 1 << 20,
    };
    g_autoptr(GError) error = NULL;
    struct service *service = service_open(uv_default_loop(), options, &error);
    g_assert_no_error(error);
    return service;
}

static inline struct scratch scratch_open(void)
{
    char *directory = g_dir_make_tmp("enad-fuzz-XXXXXX", NULL);
    char *path = g_build_filename(directory, "site.db", NULL);
    return (struct scratch){directory, path, open_service(path)};
}

/* The database must open again. */
static inline void scratch_close(struct scratch *scratch)
{
    service_close(scratch->service);
    service_close(open_service(scratch->path));
    g_remove(scratch->path);
    g_rmdir(scratch->directory);
    g_free(scratch->path);
    g_free(scratch->directory);
}
