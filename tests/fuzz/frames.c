/* Sends frames through a session to a new database. Each must get a well-formed reply that is no
 * storage error, and afterwards the database must pass its check and open again. */
#include "daemon/rpc/session.h"
#include "tests/fuzz/frame_list.h"
#include "tests/fuzz/scratch_service.h"
#include "tests/fuzz/target.h"

enum id_kind {
    EPISODE,
    INHIBITION,
    DECISION,
    ID_KINDS
};

enum {
    IDS_PER_KIND = 16,
    ID_BYTES = sizeof ID_PLACEHOLDER,
};

struct client {
    /* The latest first. */
    uint64_t ids[ID_KINDS][IDS_PER_KIND];
    size_t replies;
};

static void remember(struct client *client, enum id_kind kind, uint64_t id)
{
    uint64_t *ids = client->ids[kind];
    memmove(ids + 1, ids, (IDS_PER_KIND - 1) * sizeof *ids);
    ids[0] = id;
}

static void take_reply(void *data, const struct reply *reply)
{
    struct client *client = data;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    reply_append(reply, bytes);
    Enad__V1__Response *response = enad__v1__response__unpack(NULL, bytes->len, bytes->data);
    g_assert(response && response->result_case);
    client->replies++;
    switch (response->result_case) {
    case ENAD__V1__RESPONSE__RESULT_ERROR:
        g_assert(*response->error->message && g_utf8_validate(response->error->message, -1, NULL));
        if (response->error->code == ENAD__V1__ERROR_CODE__ERROR_CODE_STORAGE ||
            g_getenv("ENAD_FUZZ_EXPECT_VALID"))
            g_error("%s", response->error->message);
        break;
    case ENAD__V1__RESPONSE__RESULT_IMPRINT:
        for (size_t i = 0; i < response->imprint->n_episode_ids; i++)
            remember(client, EPISODE, response->imprint->episode_ids[i]);
        break;
    case ENAD__V1__RESPONSE__RESULT_INHIBIT_NODE:
        remember(client, INHIBITION, response->inhibit_node->inhibition_id);
        break;
    case ENAD__V1__RESPONSE__RESULT_PLAN_STEP:
        remember(client, DECISION, response->plan_step->decision_id);
        break;
    case ENAD__V1__RESPONSE__RESULT_CHECK:
        g_assert_cmpstr(response->check->damage, ==, "");
        break;
    default:
        break;
    }
    enad__v1__response__free_unpacked(response, NULL);
}

static void do_nothing(G_GNUC_UNUSED void *data)
{
}

static void fill_in_ids(uv_loop_t *loop, const struct client *client, uint8_t *bytes, size_t size)
{
    for (size_t at = 0; at + ID_BYTES <= size; at++) {
        if (memcmp(bytes + at, ID_PLACEHOLDER, ID_BYTES - 1) != 0)
            continue;
        uv_run(loop, UV_RUN_DEFAULT);
        uint8_t choice = bytes[at + ID_BYTES - 1];
        uint64_t id = client->ids[choice / IDS_PER_KIND % ID_KINDS][choice % IDS_PER_KIND];
        for (size_t i = 0; i < ID_BYTES; i++, id >>= 7)
            bytes[at + i] = (id & 0x7f) | (i + 1 < ID_BYTES ? 0x80 : 0);
    }
}

static void converse(struct service *service, const GPtrArray *frames)
{
    struct client client = {0};
    struct session *session = session_new(
        service, (struct session_peer){.send = take_reply, .resume = do_nothing, .data = &client});
    for (unsigned i = 0; i < frames->len; i++) {
        size_t size = 0;
        g_autofree uint8_t *bytes = g_bytes_unref_to_data(g_bytes_ref(frames->pdata[i]), &size);
        fill_in_ids(service->loop, &client, bytes, size);
        if (!session_is_ready(session))
            uv_run(service->loop, UV_RUN_DEFAULT);
        session_submit(session, bytes, size);
    }
    uv_run(service->loop, UV_RUN_DEFAULT);
    g_assert_cmpuint(client.replies, ==, frames->len);
    session_send_news(session);
    session_close(session);
}

static GBytes *check_request(void)
{
    Enad__V1__Request request = ENAD__V1__REQUEST__INIT;
    request.call_case = ENAD__V1__REQUEST__CALL_CHECK;
    request.check = &(Enad__V1__CheckRequest)ENAD__V1__CHECK_REQUEST__INIT;
    uint8_t *bytes = g_malloc(enad__v1__request__get_packed_size(&request));
    return g_bytes_new_take(bytes, enad__v1__request__pack(&request, bytes));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GPtrArray) frames = split_frames(data, size);
    g_ptr_array_add(frames, check_request());
    struct scratch scratch = scratch_open();
    converse(scratch.service, frames);
    scratch_close(&scratch);
    return 0;
}
