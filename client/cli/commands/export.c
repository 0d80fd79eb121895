/* enactl export. */
#include "client/cli/commands/commands.h"
#include "client/cli/options/filters.h"
#include "client/cli/output/print.h"
#include "client/formats/files/output_file.h"
#include "client/formats/files/text.h"
#include "client/formats/messages/episode_writer.h"

#define CANNOT_WRITE "cannot write the export"

typedef struct {
    EnadClient *client;
    Filters *filters;
    bool as_csv;
    FILE *file;
    size_t count;
    /* For the first row. */
    GPtrArray *renamed;
} Export;

static bool write_page(const Enad__V1__ListEpisodesResponse *page, void *data, GError **error)
{
    Export *export = data;
    yajl_gen json = yajl_gen_alloc(NULL);
    for (size_t i = 0; i < page->n_renamings; i++) {
        g_ptr_array_add(export->renamed, g_strdup(page->renamings[i]->node));
        g_ptr_array_add(export->renamed, g_strdup(page->renamings[i]->new_name));
    }
    for (size_t i = 0; i < page->n_episodes; i++, export->count++)
        (export->as_csv ? write_episode_csv : write_episode_json)(
            json, page->episodes[i],
            export->count == 0 && export->renamed->len ? export->renamed : NULL, export->file);
    yajl_gen_free(json);
    return (fflush(export->file) == 0 && !ferror(export->file)) ||
           fail_with_errno(CANNOT_WRITE, error);
}

static bool write_episodes(FILE *file, void *data, GError **error)
{
    Export *export = data;
    export->file = file;
    if (export->as_csv)
        write_episode_csv_header(file);
    return filters_list(export->filters, export->client, NULL, 0, write_page, export, error);
}

bool run_export(Invocation *invocation, GError **error)
{
    static const char *const formats[] = {"jsonl", "csv"};
    Filters filters;
    filters_init(&filters);
    char *format = NULL;
    gboolean as_imprinted = false;
    const GOptionEntry options[] = {
        TEXT_OPTION("format", &format, "FORMAT", "jsonl, or csv (default for a FILE named *.csv)"),
        FLAG_OPTION("as-imprinted", &as_imprinted, "Keep names from before renamings and new maps"),
        G_OPTION_ENTRY_NULL,
    };
    int as_csv = 0;
    if (!parse_arguments(invocation, OPTION_TABLES(options, filters.tags.entries, filters.entries),
                         error) ||
        !parse_choice("--format", format, formats, G_N_ELEMENTS(formats), &as_csv, error))
        return false;
    filters.present_names = !as_imprinted;
    const char *path = invocation->operands ? invocation->operands[0] : "-";
    g_autofree char *lower_path = g_ascii_strdown(path, -1);
    g_autoptr(GPtrArray) renamed = g_ptr_array_new_with_free_func(g_free);
    Export export = {.client = invocation->client,
                     .renamed = renamed,
                     .filters = &filters,
                     .as_csv = format ? as_csv : g_str_has_suffix(lower_path, ".csv")};
    if (g_str_equal(path, "-"))
        return write_episodes(stdout, &export, error);
    if (!write_to_path(path, write_episodes, &export, error))
        return false;
    if (invocation->json)
        printf("{\"episodes\":%zu}\n", export.count);
    else
        say("Wrote %s to %s.", phrase_count(export.count, "episode"), path);
    return true;
}
