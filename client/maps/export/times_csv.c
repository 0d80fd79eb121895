/* Learnt times as an edge list. */
#include <csv.h>
#include <inttypes.h>
#include <string.h>

#include "client/formats/files/json_writer.h"
#include "client/maps/export/learnt_times.h"

/* Whether a spreadsheet would run the name, read it as another number or as a date, or split it
 * under another locale's separator, or a terminal would obey it. */
static bool needs_wrapping(const char *name)
{
    static GRegex *unsafe;
    if (!unsafe)
        unsafe = g_regex_new("^[-=+@\\[\\s]|[[:cntrl:]]|;\\s*[-=+@]|"
                             "^(?!(0|[1-9][0-9]{0,10})$)[0-9.,][-0-9.,:/%eE ]*$",
                             0, 0, NULL);
    return g_regex_match(unsafe, name, 0, NULL);
}

static void write_name(FILE *file, const char *name)
{
    yajl_gen json = yajl_gen_alloc(NULL);
    const unsigned char *cell = (const unsigned char *)name;
    size_t size = strlen(name);
    if (needs_wrapping(name)) {
        json_strings(json, (char *const *)&name, 1);
        yajl_gen_get_buf(json, &cell, &size);
    }
    csv_fwrite(file, cell, size);
    fputc(',', file);
    yajl_gen_free(json);
}

static const char *yes_or_no(bool value)
{
    return value ? "yes" : "no";
}

void write_times_csv(const LearntTimes *times, FILE *file, ExportCounts *counts)
{
    g_autoptr(GHashTable) nodes = times->map ? index_map_nodes(times->map) : NULL;
    fputs("from,to,name,seconds,measured,tries,chance,locked,restricted\n", file);
    for (unsigned i = 0; i < times->edges->len; i++) {
        const EdgeEstimate *estimate = times->edges->pdata[i];
        const MapEdge *edge = nodes ? times->map->edges[estimate->map_index] : NULL;
        bool locked = edge && edge->locked;
        write_name(file, estimate->from_node);
        write_name(file, estimate->to_node);
        write_name(file, estimate->action);
        if (estimate->seconds > 0)
            fprintf(file, "%.3f", estimate->seconds);
        fprintf(file, ",%s,%" PRIu64 ",", yes_or_no(estimate->measured), estimate->tries);
        if (estimate->tries)
            fprintf(file, "%.4f", estimate->chance);
        fprintf(file, ",%s,%s\n", yes_or_no(locked),
                yes_or_no(edge && !locked && !edge_is_open(nodes, edge, "")));
        counts->edges++;
        counts->timed += estimate->measured != 0;
    }
}
