#include "daemon/writer/sharing/joining.h"

#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/episodes/revisions.h"
#include "daemon/writer/sharing/episode_marks.h"
#include "daemon/writer/sharing/leases.h"
#include "daemon/writer/sharing/shared_imprints.h"
#include "daemon/writer/sharing/site_marks.h"

static void adopt_episodes(struct writer *writer)
{
    struct sql *sql = &writer->sql;
    g_autoptr(Rows) rows = SQL_QUERY(sql, "SELECT sequence, annotation FROM episodes ORDER BY 1");
    while (sql_next(sql, rows)) {
        uint64_t sequence = sql_unsigned(rows, 0);
        struct pool scratch = {0};
        const Enad__V1__Episode *episode = episodes_read(writer, sequence, &scratch);
        if (episode)
            shared_imprints_add(writer, sequence, episode, episode->id);
        pool_clear(&scratch);
        int64_t original = revisions_original(writer, sequence);
        if (original >= 0)
            episode_marks_add(writer, sequence, (uint32_t)original,
                              (uint32_t)sqlite3_column_int(rows, 1));
    }
}

static void adopt_attributes(struct writer *writer)
{
    g_autoptr(Rows) rows = SQL_QUERY(&writer->sql, "SELECT name, node, value FROM node_attributes");
    while (sql_next(&writer->sql, rows)) {
        Enad__V1__NodeAttribute attribute = ENAD__V1__NODE_ATTRIBUTE__INIT;
        attribute.name = sql_text(rows, 0);
        attribute.node = sql_text(rows, 1);
        attribute.value = sqlite3_column_double(rows, 2);
        marks_add(writer, MARK_OF(ATTRIBUTE, .attribute = &attribute));
    }
}

static bool adopt_everything(struct writer *writer, const char *site, GError **error)
{
    writer->ledger = ledger_new(site);
    writer->joining = true;
    writer_begin(writer);
    SQL_RUN(&writer->sql, "UPDATE site SET name = ?", SQL_TEXT(site));
    leases_adopt(writer);
    if (writer->working.site.map)
        site_marks_add_map(writer);
    if (writer->working.site.space)
        site_marks_add_arena(writer);
    site_marks_add_aliases(writer);
    site_marks_add_codes(writer, 1);
    adopt_attributes(writer);
    adopt_episodes(writer);
    writer->joining = false;
    return writer_commit(writer, error);
}

bool joining_join_site(struct writer *writer, const char *site, GError **error)
{
    const struct ledger *ledger = writer->ledger;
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
    if (!adopt_everything(writer, site, error))
        return false;
    g_message("the database has joined the site '%s'", site);
    return true;
}
