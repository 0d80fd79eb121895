#include "client/vda5050/vehicle_run.h"

#include <inttypes.h>
#include <string.h>

VehicleRun *vehicle_run_new(const char *owner, const char *serial, char **tags)
{
    VehicleRun *run = g_new(VehicleRun, 1);
    *run = (VehicleRun){
        .tags = g_strdupv(tags),
        .steps = g_array_new(false, false, sizeof(ReportedStep)),
        .names = g_string_chunk_new(256),
    };
    g_strlcpy(run->owner, owner, sizeof run->owner);
    run->serial = g_string_chunk_insert(run->names, serial);
    return run;
}

void vehicle_run_free(VehicleRun *run)
{
    g_strfreev(run->tags);
    g_array_unref(run->steps);
    g_string_chunk_free(run->names);
    g_free(run);
}

void vehicle_run_add(VehicleRun *run, ReportedStep step)
{
    step.step.from = g_string_chunk_insert(run->names, step.step.from);
    step.step.action = g_string_chunk_insert(run->names, step.step.action);
    if (step.step.to)
        step.step.to = g_string_chunk_insert(run->names, step.step.to);
    g_array_append_val(run->steps, step);
}

OwnedEpisode *vehicle_run_episode(const VehicleRun *run, size_t first, size_t end)
{
    const ReportedStep *start = vehicle_run_step(run, first);
    g_auto(Draft) draft;
    draft_init(&draft);
    draft_begin(&draft, start->step.from);
    for (size_t i = first; i < end; i++)
        draft_add_step(&draft, &vehicle_run_step(run, i)->step);
    Mark last = vehicle_run_step(run, end - 1)->reported;
    g_autofree char *key = g_strdup_printf("%s~%" PRId64 ".%" PRId64 ".%" PRId64 ".%" PRId64,
                                           run->owner, start->earliest.time, start->earliest.header,
                                           last.time - start->earliest.time, last.header);
    Episode episode = ENAD__V1__EPISODE__INIT;
    draft_lend(&draft, &episode);
    episode.key = key;
    episode.robot = run->serial;
    episode.tags = run->tags;
    episode.n_tags = g_strv_length(run->tags);
    episode.start_time_us = reported_start(start);
    return episode_copy(&episode);
}

char *parse_vehicle_key(const char *key, Mark *first, Mark *last)
{
    const char *stamp = strrchr(key, '~');
    g_auto(GStrv) parts = g_strsplit(stamp ? stamp + 1 : "", ".", 0);
    gint64 numbers[4];
    if (g_strv_length(parts) != G_N_ELEMENTS(numbers))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (!g_ascii_string_to_signed(parts[i], 10, 0, INT64_MAX / 2, &numbers[i], NULL))
            return NULL;
    *first = (Mark){numbers[0], numbers[1]};
    *last = (Mark){numbers[0] + numbers[2], numbers[3]};
    return g_strndup(key, (size_t)(stamp - key));
}
