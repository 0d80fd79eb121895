#include "client/vda5050/outbox.h"

/* How long a look at the stored episodes is trusted. Someone else may be storing or forgetting. */
#define LOOK_LIFETIME_MICROS G_TIME_SPAN_SECOND

typedef struct {
    Mark first;
    Mark last;
} Stretch;

void outbox_init(Outbox *outbox, EnadClient *client)
{
    *outbox = (Outbox){
        .client = client,
        .covered =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
    };
}

void outbox_clear(Outbox *outbox)
{
    g_queue_clear_full(&outbox->runs, (GDestroyNotify)vehicle_run_free);
    g_hash_table_unref(outbox->covered);
}

static void cover(Outbox *outbox, const char *key)
{
    Stretch stretch;
    g_autofree char *owner = parse_vehicle_key(key, &stretch.first, &stretch.last);
    if (!owner)
        return;
    GArray *stretches = g_hash_table_lookup(outbox->covered, owner);
    if (!stretches) {
        stretches = g_array_new(false, false, sizeof(Stretch));
        g_hash_table_insert(outbox->covered, g_steal_pointer(&owner), stretches);
    }
    g_array_append_val(stretches, stretch);
}

static bool cover_page(const Enad__V1__ListEpisodesResponse *page, void *data,
                       G_GNUC_UNUSED GError **error)
{
    for (size_t i = 0; i < page->n_episodes; i++)
        cover(data, page->episodes[i]->key);
    return true;
}

static bool is_covered(const Outbox *outbox, const VehicleRun *run, size_t index)
{
    const ReportedStep *step = vehicle_run_step(run, index);
    const GArray *stretches = g_hash_table_lookup(outbox->covered, run->owner);
    for (unsigned i = 0; stretches && i < stretches->len; i++) {
        const Stretch *stretch = &g_array_index(stretches, Stretch, i);
        if (!mark_precedes(step->reported, stretch->first) &&
            !mark_precedes(stretch->last, step->earliest))
            return true;
    }
    return false;
}

static bool has_looked_around(const Outbox *outbox, const VehicleRun *run)
{
    return vehicle_run_step(run, 0)->earliest.time >= outbox->looked_from &&
           vehicle_run_step(run, run->steps->len - 1)->reported.time <= outbox->looked_to;
}

/* Looks somewhat further than this run needs, so that one look serves the runs after it too. */
static bool look_around(Outbox *outbox, const VehicleRun *run, GError **error)
{
    int64_t now = g_get_monotonic_time();
    if (has_looked_around(outbox, run) && now - outbox->looked_at < LOOK_LIFETIME_MICROS)
        return true;
    g_hash_table_remove_all(outbox->covered);
    outbox->looked_from = vehicle_run_step(run, 0)->earliest.time - MAX_SILENCE_MICROS;
    outbox->looked_to = vehicle_run_step(run, run->steps->len - 1)->reported.time + MAX_RUN_MICROS;
    bool listed =
        list_started_between(outbox->client, outbox->looked_from - MAX_RUN_MICROS,
                             outbox->looked_to + MAX_SILENCE_MICROS, cover_page, outbox, error);
    outbox->looked_at = g_get_monotonic_time();
    return listed;
}

typedef struct {
    GPtrArray *episodes;
    size_t runs;
    size_t bytes;
    size_t new_steps;
    size_t known_steps;
} Batch;

static void add_new_steps(Outbox *outbox, const VehicleRun *run, Batch *batch)
{
    for (size_t first = 0, end = 0; first < run->steps->len; first = MAX(end, first + 1)) {
        for (end = first; end < run->steps->len && !is_covered(outbox, run, end);)
            end++;
        batch->known_steps += end == first;
        if (end == first)
            continue;
        OwnedEpisode *episode = vehicle_run_episode(run, first, end);
        g_ptr_array_add(batch->episodes, episode);
        batch->bytes += episode->bytes;
        batch->new_steps += end - first;
    }
    batch->runs++;
}

static bool send_batch(Outbox *outbox, GError **error)
{
    if (!look_around(outbox, g_queue_peek_head(&outbox->runs), error))
        return false;
    g_autoptr(GPtrArray) episodes = g_ptr_array_new_with_free_func(g_free);
    Batch batch = {.episodes = episodes};
    for (GList *link = outbox->runs.head;
         link && batch.bytes < BATCH_BYTES && has_looked_around(outbox, link->data);
         link = link->next) {
        unsigned before = episodes->len;
        add_new_steps(outbox, link->data, &batch);
        for (unsigned i = before; i < episodes->len; i++)
            cover(outbox, ((OwnedEpisode *)episodes->pdata[i])->key);
    }
    Enad__V1__ImprintRequest imprint = ENAD__V1__IMPRINT_REQUEST__INIT;
    imprint.episodes = (Episode **)episodes->pdata;
    imprint.n_episodes = episodes->len;
    if (episodes->len) {
        g_autoptr(Response) response =
            call_daemon(outbox->client, REQUEST(IMPRINT, imprint, &imprint), error);
        if (!response)
            return false;
    }
    outbox->counts.new_episodes += episodes->len;
    outbox->counts.new_steps += batch.new_steps;
    outbox->counts.known_steps += batch.known_steps;
    for (size_t i = 0; i < batch.runs; i++)
        vehicle_run_free(g_queue_pop_head(&outbox->runs));
    return true;
}

bool outbox_send(Outbox *outbox, GError **error)
{
    while (outbox->runs.length) {
        if (!send_batch(outbox, error)) {
            /* Only the daemon knows how much of it was stored. */
            outbox->looked_to = INT64_MIN;
            return false;
        }
    }
    return true;
}

bool is_passing_failure(const GError *error)
{
    return error->code == ENAD__V1__ERROR_CODE__ERROR_CODE_UNSPECIFIED ||
           error->code == ENAD__V1__ERROR_CODE__ERROR_CODE_OUTCOME_UNKNOWN ||
           error->code == ENAD__V1__ERROR_CODE__ERROR_CODE_STORAGE ||
           error->code == ENAD__V1__ERROR_CODE__ERROR_CODE_CONFLICT;
}
