#include "client/import/episode_log/episode_rows.h"

#include <string.h>

#include "client/formats/tables/lists.h"
#include "client/import/episode/visit_names.h"
#include "client/import/log/cells.h"

static void read_identity(const Log *log, Record *record, Episode *episode)
{
    const char *id = cell_unwrapped(record, ROLE_ENAD_ID);
    guint64 number = 0;
    if (*id && !g_ascii_string_to_unsigned(id, 10, 0, INT64_MAX, &number, NULL))
        record_fail(record, "enad_id: '%s' is not an episode ID", id);
    episode->id = number;
    episode->author = cell_unwrapped(record, ROLE_ENAD_AUTHOR);
    episode->key = cell_unwrapped(record, ROLE_KEY);
    if (*episode->key && log->options->source && !episode->id) {
        g_autofree char *key = g_strjoin("/", log->options->source, episode->key, NULL);
        episode->key = record_copy(record, key, strlen(key));
    }
}

/* An export has the exact name. Other logs may write 7 as 7.0, and no robot as n/a. */
static void read_robot(Record *record, EpisodeRow *row)
{
    bool is_exported = row->episode.id;
    row->robot = is_exported ? "" : cell_label(record, ROLE_ROBOT);
    if (is_exported || !is_missing_value(row->robot))
        row->episode.robot = cell_unwrapped(record, ROLE_ROBOT);
}

static void read_nodes(const Log *log, Record *record, Episode *episode)
{
    const char *text = record_text(record, ROLE_NODES);
    const char *separator = log->list_separator;
    if (!record->fields[ROLE_NODES].is_list && *text != '[' && !log->options->list_separator) {
        bool has_own = separator && *separator != ' ' && strstr(text, separator) &&
                       !(*separator == '>' && strstr(text, "->"));
        const char *other = has_own ? NULL : find_list_separator(text);
        if (other || (!separator && strchr(text, ' ')))
            record_fail(record,
                        "'%s' may separate the nodes here, but not in the other rows: give the "
                        "--list-separator",
                        other ? other : " ");
    }
    const GPtrArray *nodes = cell_list(record, ROLE_NODES, separator);
    episode->nodes = (char **)nodes->pdata;
    episode->n_nodes = nodes->len;
}

static void read_poses_and_codes(const Log *log, Record *record, Draft *draft, Episode *episode)
{
    g_ptr_array_set_size(draft->visit_store, 0);
    g_autoptr(GError) error = NULL;
    const GPtrArray *poses = cell_list(record, ROLE_POSES, NULL);
    const GPtrArray *codes = cell_list(record, ROLE_CODES, NULL);
    if (poses->len &&
        !poses_from_texts((char **)poses->pdata, poses->len, draft->visit_store, episode, &error))
        blame_column(record, ROLE_POSES, error);
    else if (codes->len && !codes_from_texts((char **)codes->pdata, codes->len, draft->visit_store,
                                             episode, &error))
        blame_column(record, ROLE_CODES, error);
    for (size_t i = 0; i < episode->n_poses; i++)
        check_in_arena(log, record, episode->poses[i]->x, episode->poses[i]->y);
    for (size_t i = 0; episode->n_codes && i < episode->n_nodes; i++)
        if (!g_str_has_prefix(episode->nodes[i], "code/"))
            record_fail(record, "has nodes and codes: ignore one with --column codes= or nodes=");
}

static void read_rating(Log *log, Record *record, Episode *episode)
{
    const char *text = record_text(record, ROLE_RATING);
    /* Export writes a JSON list, whose decimal mark is a point whatever the file's. */
    bool is_json = !record->separator || *text == '[';
    if (*text == '[')
        cell_list(record, ROLE_RATING, NULL);
    text = cell_text(record, ROLE_RATING);
    if (is_missing_value(text))
        return;
    g_autoptr(GError) error = NULL;
    episode->rated_case = ENAD__V1__EPISODE__RATED_RATING;
    parse_signed_number(is_json ? &(NumberStyle){.decimal_mark = '.'} : &log->durations, text,
                        &episode->rating, &error);
    blame_column(record, ROLE_RATING, error);
}

/* A list with an entry per step. Its separator may differ from that of the nodes. */
static const GPtrArray *step_list(const Log *log, Record *record, int role, size_t steps)
{
    const char *text = record_text(record, role);
    if (record->fields[role].is_list || !*text || steps <= 1)
        return cell_list(record, role, NULL);
    const char *separator = log->options->list_separator;
    if (!separator || !strstr(text, separator))
        separator = find_list_separator(text);
    /* The commas in "1,5 2,5" are decimal marks. */
    bool decimal_commas = role == ROLE_SECONDS && g_strcmp0(separator, ",") == 0 &&
                          strchr(text, ' ') && !strstr(text, ", ");
    return cell_list(record, role, separator && !decimal_commas ? separator : " ");
}

static void read_durations(Log *log, Record *record, Draft *draft, Episode *episode)
{
    size_t steps = episode_step_count(episode);
    const GPtrArray *seconds = step_list(log, record, ROLE_SECONDS, steps);
    const GPtrArray *untimed = step_list(log, record, ROLE_UNTIMED_STEPS, steps);
    for (unsigned i = 0; i < untimed->len; i++) {
        guint64 step = 0;
        if (seconds->len &&
            g_ascii_string_to_unsigned(untimed->pdata[i], 10, 0, seconds->len - 1, &step, NULL))
            seconds->pdata[step] = "";
        else
            record_fail(record, "untimed_steps must be indexes into seconds");
    }
    draft_begin(draft, NULL);
    for (unsigned i = 0; i < seconds->len; i++)
        draft_add_duration(draft, cell_duration(log, record, seconds->pdata[i]));
    draft_lend_durations(draft, episode);
    if (episode->n_seconds == 1 && steps > 1)
        record_fail(record,
                    "%s is one number for %zu steps: give one per step, or ignore the column with "
                    "--column seconds=",
                    record->fields[ROLE_SECONDS].column->name, steps);
}

bool read_episode_row(Log *log, Record *record, Draft *draft, EpisodeRow *row)
{
    Episode *episode = &row->episode;
    enad__v1__episode__init(episode);
    read_nodes(log, record, episode);
    read_poses_and_codes(log, record, draft, episode);
    if (episode_visit_count(episode) == 0)
        record_fail(record, "has no nodes");
    if (record->problem)
        return false;

    const char *flag = cell_text(record, ROLE_ENDS_UNKNOWN);
    bool ends_unknown = false;
    if (*flag && !parse_flag(flag, &ends_unknown))
        record_fail(record, "ends_unknown: '%s' is neither true nor false", flag);
    episode->ends_unknown = ends_unknown;
    const GPtrArray *actions = step_list(log, record, ROLE_ACTION, episode_step_count(episode));
    episode->actions = (char **)actions->pdata;
    episode->n_actions = actions->len;
    read_durations(log, record, draft, episode);
    read_rating(log, record, episode);
    row->start = cell_start(log, record);
    GPtrArray *tags = cell_tags(log, record);
    add_time_tags(log, record, row->start, tags);
    episode->tags = (char **)tags->pdata;
    episode->n_tags = tags->len;
    read_identity(log, record, episode);

    read_robot(record, row);
    row->label = cell_label(record, log->label_role);
    episode->start_time_us = row->start.kind >= MOMENT_DAY ? row->start.micros : 0;
    return !record->problem && check_episode(episode, &record->problem);
}
