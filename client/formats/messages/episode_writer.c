#include "client/formats/messages/episode_writer.h"

#include <csv.h>

#include "client/formats/values/dates.h"

static void write_id(yajl_gen json, const Episode *episode)
{
    json_id(json, episode->id);
}

static void write_key(yajl_gen json, const Episode *episode)
{
    json_string(json, episode->key);
}

static void write_author(yajl_gen json, const Episode *episode)
{
    json_string(json, episode->author);
}

static void write_robot(yajl_gen json, const Episode *episode)
{
    json_string(json, episode->robot);
}

static void write_nodes(yajl_gen json, const Episode *episode)
{
    json_strings(json, episode->nodes, episode->n_nodes);
}

static void write_actions(yajl_gen json, const Episode *episode)
{
    json_strings(json, episode->actions, episode->n_actions);
}

static void write_tags(yajl_gen json, const Episode *episode)
{
    json_strings(json, episode->tags, episode->n_tags);
}

/* Digit by digit from the last, as json_double would double an export's time. */
static void write_duration(yajl_gen json, uint64_t micros)
{
    char text[32];
    char *end = text + sizeof text;
    char *start = end;
    int decimals = 6;
    for (; decimals > 0 && micros % 10 == 0; decimals--)
        micros /= 10;
    do {
        *--start = (char)('0' + micros % 10);
        micros /= 10;
        if (--decimals == 0)
            *--start = '.';
    } while (micros || decimals >= 0);
    yajl_gen_number(json, start, (size_t)(end - start));
}

static void write_seconds(yajl_gen json, const Episode *episode)
{
    size_t untimed = 0;
    yajl_gen_array_open(json);
    for (size_t i = 0; i < episode->n_seconds; i++) {
        if (untimed < episode->n_untimed_steps && episode->untimed_steps[untimed] == i) {
            yajl_gen_null(json);
            untimed++;
        } else {
            write_duration(json, (uint64_t)seconds_to_micros(episode->seconds[i]));
        }
    }
    yajl_gen_array_close(json);
}

static void write_rating(yajl_gen json, const Episode *episode)
{
    json_double(json, episode->rating);
}

static void write_codes(yajl_gen json, const Episode *episode)
{
    yajl_gen_array_open(json);
    for (size_t i = 0; i < episode->n_codes; i++) {
        yajl_gen_array_open(json);
        for (size_t bit = 0; bit < episode->codes[i]->n_bits; bit++)
            yajl_gen_integer(json, episode->codes[i]->bits[bit]);
        yajl_gen_array_close(json);
    }
    yajl_gen_array_close(json);
}

static void write_poses(yajl_gen json, const Episode *episode)
{
    yajl_gen_array_open(json);
    for (size_t i = 0; i < episode->n_poses; i++) {
        yajl_gen_array_open(json);
        json_double(json, episode->poses[i]->x);
        json_double(json, episode->poses[i]->y);
        yajl_gen_array_close(json);
    }
    yajl_gen_array_close(json);
}

static bool has_rating(const Episode *episode)
{
    return episode->rated_case;
}

static bool has_author(const Episode *episode)
{
    return *episode->author;
}

static bool has_robot(const Episode *episode)
{
    return *episode->robot;
}

static bool has_codes(const Episode *episode)
{
    return episode->n_codes;
}

static bool has_poses(const Episode *episode)
{
    return episode->n_poses;
}

static const struct {
    const char *name;
    void (*write)(yajl_gen json, const Episode *episode);
    bool is_list;
    /* NULL for a part that is always written. */
    bool (*is_present)(const Episode *episode);
} PARTS[] = {
    {"enad_id", write_id, false, NULL},          {"key", write_key, false, NULL},
    {"nodes", write_nodes, true, NULL},          {"actions", write_actions, true, NULL},
    {"seconds", write_seconds, true, NULL},      {"tags", write_tags, true, NULL},
    {"rating", write_rating, false, has_rating}, {"codes", write_codes, true, has_codes},
    {"poses", write_poses, true, has_poses},     {"enad_author", write_author, false, has_author},
    {"robot", write_robot, false, has_robot},
};

static bool is_absent(size_t part, const Episode *episode)
{
    return PARTS[part].is_present && !PARTS[part].is_present(episode);
}

void write_episode_json(yajl_gen json, const Episode *episode, const GPtrArray *renamed, FILE *file)
{
    g_autofree char *start = format_time(episode->start_time_us);
    yajl_gen_map_open(json);
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++) {
        if (is_absent(i, episode))
            continue;
        json_string(json, PARTS[i].name);
        PARTS[i].write(json, episode);
    }
    json_string(json, "start_time");
    json_string(json, start);
    json_string(json, "ends_unknown");
    yajl_gen_bool(json, episode->ends_unknown);
    if (renamed) {
        json_string(json, "enad_renamed");
        json_strings(json, (char **)renamed->pdata, renamed->len);
    }
    yajl_gen_map_close(json);
    json_write_line(json, file);
}

void write_episode_csv_header(FILE *file)
{
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++)
        fprintf(file, "%s,", PARTS[i].name);
    fputs("start_time,ends_unknown,enad_renamed\n", file);
}

static void write_cell(yajl_gen json, FILE *file)
{
    const unsigned char *cell = NULL;
    size_t size = 0;
    yajl_gen_get_buf(json, &cell, &size);
    csv_fwrite(file, cell, size);
    yajl_gen_clear(json);
    yajl_gen_reset(json, NULL);
}

/* A cell that starts with [ is text to a spreadsheet: never a formula, a date or a number. */
void write_episode_csv(yajl_gen json, const Episode *episode, const GPtrArray *renamed, FILE *file)
{
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++) {
        if (is_absent(i, episode)) {
            fputc(',', file);
            continue;
        }
        if (!PARTS[i].is_list)
            yajl_gen_array_open(json);
        PARTS[i].write(json, episode);
        if (!PARTS[i].is_list)
            yajl_gen_array_close(json);
        write_cell(json, file);
        fputc(',', file);
    }
    g_autofree char *start = format_time(episode->start_time_us);
    fprintf(file, "%s,%s,", start, episode->ends_unknown ? "true" : "false");
    if (renamed) {
        json_strings(json, (char **)renamed->pdata, renamed->len);
        write_cell(json, file);
    }
    fputc('\n', file);
}
