#include "client/import/store/renamings.h"

#include "client/import/log/cells.h"

void renamings_read(GPtrArray *renamed, Record *record)
{
    const GPtrArray *names = cell_list(record, ROLE_ENAD_RENAMED, NULL);
    if (names->len % 2)
        record_fail(record, "enad_renamed must list old and present names in pairs");
    for (unsigned i = 0; i < names->len && !record->problem; i++)
        check_name("a name in enad_renamed", names->pdata[i], &record->problem);
    for (unsigned i = 0; i < names->len && !record->problem; i++)
        g_ptr_array_add(renamed, g_strdup(names->pdata[i]));
}

static bool has_pair(const GPtrArray *renamed, const char *old, const char *present)
{
    for (unsigned i = 0; i < renamed->len; i += 2)
        if (g_str_equal(renamed->pdata[i], old) && g_str_equal(renamed->pdata[i + 1], present))
            return true;
    return false;
}

bool renamings_explain_conflict(const GPtrArray *renamed, EnadClient *client,
                                const Episode *episode)
{
    if (renamed->len == 0)
        return false;
    Enad__V1__GetEpisodeRequest request = ENAD__V1__GET_EPISODE_REQUEST__INIT;
    request.episode_id = episode->id;
    g_autoptr(GError) failure = NULL;
    g_autoptr(Response) response =
        call_daemon(client, REQUEST(GET_EPISODE, get_episode, &request), &failure);
    const Episode *stored = response ? response->get_episode->episode : NULL;
    if (!stored || stored->n_nodes != episode->n_nodes ||
        stored->start_time_us != episode->start_time_us)
        return false;
    bool differs = false;
    for (size_t i = 0; i < stored->n_nodes; i++) {
        if (g_str_equal(stored->nodes[i], episode->nodes[i]))
            continue;
        if (!has_pair(renamed, stored->nodes[i], episode->nodes[i]))
            return false;
        differs = true;
    }
    return differs;
}

bool renamings_send(const GPtrArray *renamed, EnadClient *client, Log *log, GError **error)
{
    for (unsigned i = 0; i < renamed->len; i += 2) {
        Enad__V1__RenameNodeRequest request = ENAD__V1__RENAME_NODE_REQUEST__INIT;
        request.node = renamed->pdata[i];
        request.new_name = renamed->pdata[i + 1];
        request.carry_over = true;
        g_autoptr(GError) failure = NULL;
        g_autoptr(Response) response =
            call_daemon(client, REQUEST(RENAME_NODE, rename_node, &request), &failure);
        if (g_error_matches(failure, ENAD_ERROR,
                            ENAD__V1__ERROR_CODE__ERROR_CODE_PERMISSION_DENIED)) {
            log_note(log, "its renamings are left out: import it again with an admin's token");
            return true;
        }
        if (g_error_matches(failure, ENAD_ERROR, ENAD__V1__ERROR_CODE__ERROR_CODE_CONFLICT)) {
            log_note(log, "'%s' is not renamed as in the export: %s", request.node,
                     failure->message);
        } else if (failure) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
    }
    return true;
}
