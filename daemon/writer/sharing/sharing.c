#include "daemon/writer/sharing/sharing.h"

#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/inhibitions/inhibitions.h"
#include "daemon/writer/sharing/episode_marks.h"
#include "daemon/writer/sharing/leases.h"
#include "daemon/writer/sharing/shared_imprints.h"
#include "daemon/writer/sharing/site_marks.h"
#include "storage/site_tables.h"

static void note_edit(struct writer *writer, const struct edit *edit)
{
    switch (edit->kind) {
    case EDIT_IMPRINT:
        if (shared_imprints_add(writer, edit->sequence, edit->episode, edit->id))
            episode_marks_retag(writer, edit->sequence);
        break;
    case EDIT_RETAG:
        episode_marks_add(writer, edit->sequence, edit->before, edit->after);
        break;
    case EDIT_FORGET:
        shared_imprints_forget(writer, edit->sequence, edit->run);
        break;
    case EDIT_FORGET_WAITING:
        shared_imprints_forget_waiting(writer);
        break;
    case EDIT_CODE:
        site_marks_add_code(writer, (uint32_t)edit->id);
        break;
    case EDIT_MAP:
        site_marks_add_map(writer);
        break;
    case EDIT_ARENA:
        site_marks_add_arena(writer);
        break;
    case EDIT_ALIASES:
        site_marks_add_aliases(writer);
        break;
    case EDIT_TIME_ZONE:
        site_marks_add_time_zone(writer);
        break;
    case EDIT_SET_ATTRIBUTE:
    case EDIT_REMOVE_ATTRIBUTE:
        marks_add(writer, MARK_OF(ATTRIBUTE, .attribute = edit->attribute,
                                  .removed = edit->kind == EDIT_REMOVE_ATTRIBUTE));
        break;
    case EDIT_INHIBIT:
        leases_grant(writer->ledger, edit->inhibition);
        break;
    case EDIT_RETRACT:
        leases_retract_notices(writer->ledger, edit->id);
        break;
    case EDIT_DOUBT:
        leases_end_own(writer->ledger, edit->id);
        break;
    case EDIT_RELEASE:
    case EDIT_EXPIRE:
        leases_end(writer->ledger, edit->id, edit->kind == EDIT_RELEASE);
        break;
    }
}

static void before_commit(struct writer *writer)
{
    if (sql_has_written(&writer->sql) || ledger_holds_more(writer->ledger))
        ledger_save(writer->ledger, &writer->sql);
}

static void after_transaction(struct writer *writer, bool committed)
{
    if (!committed)
        ledger_roll_back(writer->ledger);
    else if (sql_has_written(&writer->sql))
        ledger_note_saved(writer->ledger);
}

static void start_listening(struct writer *writer, const char *site)
{
    static const struct edit_listener LISTENER = {note_edit, before_commit, after_transaction,
                                                  leases_held_elsewhere};
    writer->listener = &LISTENER;
    writer->ledger = ledger_new(site);
    inhibitions_sort(writer);
}

void sharing_load(struct writer *writer)
{
    g_autofree char *site = site_table_name(&writer->sql);
    if (!site)
        return;
    start_listening(writer, site);
    ledger_load(writer->ledger, &writer->sql);
    leases_load(writer);
}

static void share_episodes(struct writer *writer)
{
    const GPtrArray *segments = writer->memory->segments;
    for (uint32_t i = 0; i < segments->len; i++) {
        FOR_EACH_EPISODE (stored, segments->pdata[i]) {
            uint64_t sequence = episode_get(stored, COLUMN_SEQUENCE);
            struct pool scratch = {0};
            const Enad__V1__Episode *episode = episodes_read(writer, sequence, &scratch);
            if (episode)
                shared_imprints_add(writer, sequence, episode, episode->id);
            pool_clear(&scratch);
            int64_t original = revision_table_original(&writer->sql, sequence);
            if (original >= 0)
                episode_marks_add(writer, sequence, (uint32_t)original,
                                  (uint32_t)episode_get(stored, COLUMN_ANNOTATION));
        }
    }
}

static void share_site(struct writer *writer)
{
    if (writer->working.site.map || writer->working.site.lineage)
        site_marks_add_map(writer);
    if (writer->working.site.space)
        site_marks_add_arena(writer);
    if (writer->working.site.time_zone_name)
        site_marks_add_time_zone(writer);
    site_marks_add_aliases(writer);
    for (uint32_t code = 1; code < writer->memory->sizes.of[TABLE_CODES]; code++)
        site_marks_add_code(writer, code);
    g_autoptr(Rows) rows = attribute_table_rows(&writer->sql, 0);
    for (Enad__V1__NodeAttribute row; attribute_table_next(&writer->sql, rows, &row);)
        marks_add(writer, MARK_OF(ATTRIBUTE, .attribute = &row));
}

static bool share_everything(struct writer *writer, const char *site, GError **error)
{
    start_listening(writer, site);
    writer->ledger->joining = true;
    transaction_begin(writer);
    site_table_set_name(&writer->sql, site);
    leases_adopt(writer);
    share_site(writer);
    share_episodes(writer);
    writer->ledger->joining = false;
    return transaction_commit(writer, error);
}

bool sharing_join(struct writer *writer, const char *site, GError **error)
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
    if (!share_everything(writer, site, error))
        return false;
    g_message("the database has joined the site '%s'", site);
    return true;
}

const char *sharing_site(const struct writer *writer)
{
    return writer->ledger ? writer->ledger->site : NULL;
}

void sharing_save(struct writer *writer)
{
    if (!writer->ledger || !ledger_is_unsaved(writer->ledger))
        return;
    transaction_begin(writer);
    ledger_save(writer->ledger, &writer->sql);
    transaction_commit(writer, NULL);
}

struct sharing_status sharing_wake_streams(struct writer *writer)
{
    struct ledger *ledger = writer->ledger;
    if (!ledger)
        return (struct sharing_status){0};
    if (!ledger->knows_waiting) {
        ledger->waiting = waiting_table_count_episodes(&writer->sql);
        ledger->knows_waiting = !writer->sql.failure;
    }
    return (struct sharing_status){ledger_wake_streams(ledger), ledger->refused, ledger->conflicts,
                                   ledger->waiting};
}
