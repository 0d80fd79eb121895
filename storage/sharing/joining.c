#include "storage/sharing/joining.h"

#include "storage/episodes.h"
#include "storage/revisions.h"
#include "storage/sharing/claims.h"
#include "storage/sharing/episode_marks.h"
#include "storage/sharing/leases.h"
#include "storage/sharing/site_marks.h"

static void adopt_episodes(struct database *database)
{
    struct sql *sql = &database->sql;
    g_autoptr(Rows) rows = SQL_QUERY(sql, "SELECT sequence, annotation FROM episodes ORDER BY 1");
    while (sql_next(sql, rows)) {
        uint64_t sequence = sql_unsigned(rows, 0);
        struct pool scratch = {0};
        const Enad__V1__Episode *episode = episodes_read(database, sequence, &scratch);
        if (episode)
            claims_add(database, sequence, episode, episode->id);
        pool_clear(&scratch);
        int64_t original = revisions_original(database, sequence);
        if (original >= 0)
            episode_marks_add(database, sequence, (uint32_t)original,
                              (uint32_t)sqlite3_column_int(rows, 1));
    }
}

static void adopt_attributes(struct database *database)
{
    g_autoptr(Rows) rows =
        SQL_QUERY(&database->sql, "SELECT name, node, value FROM node_attributes");
    while (sql_next(&database->sql, rows)) {
        Enad__V1__NodeAttribute attribute = ENAD__V1__NODE_ATTRIBUTE__INIT;
        attribute.name = sql_text(rows, 0);
        attribute.node = sql_text(rows, 1);
        attribute.value = sqlite3_column_double(rows, 2);
        marks_add(database, MARK_OF(ATTRIBUTE, .attribute = &attribute));
    }
}

static bool adopt_everything(struct database *database, const char *site, GError **error)
{
    database->ledger = ledger_new(site);
    database->joining = true;
    database_begin(database);
    SQL_RUN(&database->sql, "UPDATE site SET name = ?", SQL_TEXT(site));
    leases_adopt(database);
    if (database->head.site.map)
        site_marks_add_map(database);
    if (database->head.site.space)
        site_marks_add_arena(database);
    site_marks_add_aliases(database);
    site_marks_add_codes(database, 1);
    adopt_attributes(database);
    adopt_episodes(database);
    database->joining = false;
    return database_commit(database, error);
}

bool join_site(struct database *database, const char *site, GError **error)
{
    const struct ledger *ledger = database->ledger;
    if (ledger && (!*site || g_str_equal(site, ledger->site)))
        return true;
    if (ledger)
        g_set_error(error, SITE_ERROR, 0,
                    "the database belongs to the site '%s', not '%s': correct the setting, or "
                    "begin with an empty database",
                    ledger->site, site);
    else if (!*site)
        g_set_error(error, SITE_ERROR, 0,
                    "the database has not joined a site yet: name it with --site NAME, the same on "
                    "all of its gateways");
    if (ledger || !*site)
        return false;
    if (!adopt_everything(database, site, error))
        return false;
    g_message("the database has joined the site '%s'", site);
    return true;
}
