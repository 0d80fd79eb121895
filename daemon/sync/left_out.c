/* Takes the place of this directory in a build without NATS. The check keeps the rest from running.
 */
#include "daemon/sync/replication.h"
#include "proto/contract.h"

bool replication_check(G_GNUC_UNUSED const struct sync_settings *settings, GError **error)
{
    return FAIL(error, INVALID_ARGUMENT, "this enad was built without NATS");
}

struct replication *replication_start(G_GNUC_UNUSED struct replication_options options)
{
    g_assert_not_reached();
}

bool replication_stop(G_GNUC_UNUSED struct replication *replication)
{
    g_assert_not_reached();
}

Enad__V1__Replication *replication_describe(G_GNUC_UNUSED const struct replication *replication,
                                            G_GNUC_UNUSED struct pool *pool)
{
    g_assert_not_reached();
}
