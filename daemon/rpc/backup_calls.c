/* Backup and check. Both read a snapshot on a worker, so that neither plans nor writes wait. */
#include "daemon/rpc/calls.h"
#include "daemon/writer/check.h"

static bool copy_part(struct call *call, const struct workspace *workspace)
{
    const Enad__V1__BackupRequest *request = call->request;
    backups_continue(store_backups(call->service->store), request->backup_id, &call->pool,
                     call->result, workspace->error);
    return true;
}

const struct call_type CALL_BACKUP = {.role = ROLE(ADMIN), .read = copy_part, .needs_worker = true};

static bool check_everything(struct call *call, const struct workspace *workspace)
{
    /* It reads the file alone, for long. Holding a version would keep all that tidying replaces. */
    g_clear_pointer(&call->memory, memory_unref);
    check_database(store_path(call->service->store), workspace->cancelled, &call->pool,
                   call->result, workspace->error);
    return true;
}

const struct call_type CALL_CHECK = {.role = ROLE(ADMIN), .read = check_everything, .slow = true};
