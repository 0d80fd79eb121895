#include "client/import/store/spool.h"

#include "client/import/episode/visit_names.h"

enum {
    /* Enough for the daemon to read on while it commits, and to share a commit on a slow disk. */
    BATCHES_IN_FLIGHT = 32,
};

Spool *spool_new(GError **error)
{
    FILE *file = open_scratch_file(error);
    if (!file)
        return NULL;
    Spool *spool = g_new(Spool, 1);
    *spool = (Spool){
        .file = file,
        .episodes = g_ptr_array_new_with_free_func(g_free),
        .buffer = g_byte_array_new(),
        .settings = ENAD__V1__IMPRINT_REQUEST__INIT,
    };
    return spool;
}

void spool_free(Spool *spool)
{
    fclose(spool->file);
    g_ptr_array_unref(spool->episodes);
    g_byte_array_unref(spool->buffer);
    g_free(spool);
}

static bool close_batch(Spool *spool, GError **error)
{
    if (spool->episodes->len == 0)
        return true;
    g_autoptr(GPtrArray) store = g_ptr_array_new_with_free_func(g_free);
    g_autofree Episode **episodes = g_new(Episode *, spool->episodes->len);
    for (unsigned i = 0; i < spool->episodes->len; i++)
        episodes[i] = visits_from_names(spool->episodes->pdata[i], store);
    Enad__V1__ImprintRequest imprint = spool->settings;
    imprint.episodes = episodes;
    imprint.n_episodes = spool->episodes->len;
    const Request *request = REQUEST(IMPRINT, imprint, &imprint);
    size_t size = enad__v1__request__get_packed_size(request);
    g_byte_array_set_size(spool->buffer, (unsigned)size);
    enad__v1__request__pack(request, spool->buffer->data);
    g_ptr_array_set_size(spool->episodes, 0);
    spool->bytes = 0;
    spool->batches++;
    if (fwrite(&size, sizeof size, 1, spool->file) != 1 ||
        fwrite(spool->buffer->data, size, 1, spool->file) != 1 || fflush(spool->file) != 0)
        return fail_with_errno("cannot write a temporary file (TMPDIR chooses where)", error);
    return true;
}

bool spool_add(Spool *spool, OwnedEpisode *episode, GError **error)
{
    g_ptr_array_add(spool->episodes, episode);
    spool->bytes += episode->bytes;
    return spool->bytes < BATCH_BYTES || close_batch(spool, error);
}

bool spool_add_last(Spool *spool, OwnedEpisode *episode, Enad__V1__UnfinishedLine line,
                    GError **error)
{
    if (line.log_bytes == 0)
        return spool_add(spool, episode, error);
    bool closed = close_batch(spool, error);
    g_ptr_array_add(spool->episodes, episode);
    spool->settings.unfinished_line = &line;
    closed = closed && close_batch(spool, error);
    spool->settings.unfinished_line = NULL;
    return closed;
}

static bool send_batch(Spool *spool, EnadClient *client, GError **error)
{
    size_t size = 0;
    if (fread(&size, sizeof size, 1, spool->file) != 1 ||
        fread(g_byte_array_set_size(spool->buffer, (unsigned)size)->data, size, 1, spool->file) !=
            1)
        return fail_with_errno("cannot read a temporary file", error);
    return check_result(client, enad_send_packed(client, spool->buffer->data, size), NULL, error);
}

static bool receive_batch(Spool *spool, EnadClient *client, size_t *added, GError **error)
{
    g_autoptr(Response) response = NULL;
    EnadResult result = enad_receive(client, &response);
    if (!check_result(client, result, response, error))
        return false;
    if (response->result_case != ENAD__V1__RESPONSE__RESULT_IMPRINT)
        return FAIL(error, UNSPECIFIED, "the daemon's reply is not that of an imprint");
    *added += response->imprint->added;
    if (response->imprint->skipped) {
        spool->skipped += response->imprint->skipped->episodes;
        spool->skipped_steps += response->imprint->skipped->steps;
    }
    return true;
}

bool spool_send(Spool *spool, EnadClient *client, const Log *log, size_t *added, GError **error)
{
    if (!close_batch(spool, error))
        return false;
    rewind(spool->file);
    size_t sent = 0;
    for (size_t answered = 0; answered < spool->batches; answered++) {
        for (; sent < MIN(spool->batches, answered + BATCHES_IN_FLIGHT); sent++)
            if (!send_batch(spool, client, error))
                return false;
        if (!receive_batch(spool, client, added, error))
            return false;
        if (log)
            log_progress(log, "storing", answered + 1, spool->batches);
    }
    return true;
}
