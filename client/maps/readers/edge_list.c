/* A CSV file with a row for each edge. */
#include <string.h>

#include "client/formats/tables/csv_reader.h"
#include "client/formats/tables/lists.h"
#include "client/formats/values/numbers.h"
#include "client/formats/values/similar_names.h"
#include "client/maps/readers/readers.h"

enum {
    EDGE_FROM,
    EDGE_TO,
    EDGE_NAME,
    EDGE_LENGTH,
    EDGE_SPEED,
    EDGE_SECONDS,
    /* Each end has an x, a y and a floor, in this order. */
    EDGE_FROM_X,
    EDGE_FROM_Y,
    EDGE_FROM_FLOOR,
    EDGE_TO_X,
    EDGE_TO_Y,
    EDGE_TO_FLOOR,
    /* The rest say who may pass. */
    EDGE_TWO_WAY,
    EDGE_ONE_WAY,
    EDGE_LOCKED,
    EDGE_OPEN,
    EDGE_RESTRICTED,
    EDGE_VEHICLES,
    EDGE_LOAD,
    EDGE_ROLE_COUNT,
};

static const RoleSpec ROLES[] = {
    {"from", "from fromnode source origin start startnode startid src u",
     .quantity = QUANTITY_NONE},
    {"to", "to tonode target destination end endnode endid dst dest v", .quantity = QUANTITY_NONE},
    {"name", "name edge edgeid edgename action id", .quantity = QUANTITY_NONE},
    {"length", "length distance metres meters", .quantity = QUANTITY_LENGTH},
    {"speed-limit", "speedlimit maxspeed speed", .quantity = QUANTITY_SPEED},
    {"seconds", "seconds duration traveltime time", .quantity = QUANTITY_TIME},
    {"from-x", "fromx startx x1", .quantity = QUANTITY_LENGTH},
    {"from-y", "fromy starty y1", .quantity = QUANTITY_LENGTH},
    {"from-floor", "fromfloor fromlevel", .quantity = QUANTITY_NONE},
    {"to-x", "tox endx x2", .quantity = QUANTITY_LENGTH},
    {"to-y", "toy endy y2", .quantity = QUANTITY_LENGTH},
    {"to-floor", "tofloor tolevel", .quantity = QUANTITY_NONE},
    {"two-way", "twoway bidirectional bothways", .quantity = QUANTITY_NONE},
    {"one-way", "oneway directed", .quantity = QUANTITY_NONE},
    {"locked", "locked closed blocked disabled", .quantity = QUANTITY_NONE},
    {"open", "open enabled active status", .quantity = QUANTITY_NONE},
    {"restricted", "restricted restriction restrictions", .quantity = QUANTITY_NONE},
    {"vehicles", "vehicles vehicle vehicletypes vehicletype allowedvehicles",
     .quantity = QUANTITY_NONE},
    {"load", "load loadrestriction", .quantity = QUANTITY_NONE},
};

static bool has_both_ends(RoleSet present)
{
    return (present & ROLE_BIT(EDGE_FROM)) && (present & ROLE_BIT(EDGE_TO));
}

static const Schema SCHEMA = {
    .roles = ROLES,
    .role_count = EDGE_ROLE_COUNT,
    .is_enough = has_both_ends,
    .needs = "an edge list needs columns named from and to, or --column from=NAME --column "
             "to=NAME; nor is this a Nav2, Open-RMF, LIF, tmap2 or openTCS map",
};

typedef struct {
    MapBuilder *builder;
    NumberStyle numbers;
    Record *record;
    FilePlace place;
} Reading;

static void reject_cell(Reading *reading, int role, const char *cause)
{
    fail_at(&reading->builder->problem, reading->place, "%s: %s",
            reading->record->fields[role].column->name, cause);
}

static bool is_filled(Reading *reading, int role)
{
    return !is_missing_value(cell_text(reading->record, role));
}

static double read_number(Reading *reading, int role)
{
    double value = 0;
    g_autoptr(GError) cause = NULL;
    if (is_filled(reading, role) &&
        !parse_measure(&reading->numbers, cell_text(reading->record, role), ROLES[role].quantity,
                       cell_unit(reading->record, role), &value, &cause))
        reject_cell(reading, role, cause->message);
    return value;
}

static double read_seconds(Reading *reading)
{
    int64_t micros = 0;
    g_autoptr(GError) cause = NULL;
    if (is_filled(reading, EDGE_SECONDS) &&
        !parse_duration(&reading->numbers, cell_text(reading->record, EDGE_SECONDS),
                        cell_unit(reading->record, EDGE_SECONDS), &micros, &cause))
        reject_cell(reading, EDGE_SECONDS, cause->message);
    return (double)micros / G_USEC_PER_SEC;
}

static bool read_flag(Reading *reading, int role, bool if_empty)
{
    const char *text = cell_text(reading->record, role);
    bool value = if_empty;
    if (role == EDGE_OPEN && is_one_of(text, (const char *const[]){"open", "closed", NULL}))
        return g_ascii_tolower(*text) == 'o';
    if (*text && !parse_flag(text, &value)) {
        g_autofree char *cause = g_strdup_printf("'%s' is not yes or no", text);
        reject_cell(reading, role, cause);
    }
    return value;
}

static Enad__V1__Load read_load(Reading *reading)
{
    const char *text = cell_text(reading->record, EDGE_LOAD);
    if (is_one_of(text, (const char *const[]){"empty", "unloaded", NULL}))
        return ENAD__V1__LOAD__LOAD_EMPTY;
    if (g_ascii_strcasecmp(text, "loaded") == 0)
        return ENAD__V1__LOAD__LOAD_LOADED;
    if (*text && g_ascii_strcasecmp(text, "any") != 0)
        reject_cell(reading, EDGE_LOAD, "it must be empty, loaded or any");
    return ENAD__V1__LOAD__LOAD_UNSPECIFIED;
}

static Access read_access(Reading *reading, const EdgeSpec *edge)
{
    Record *record = reading->record;
    const char *restriction = cell_text(record, EDGE_RESTRICTED);
    bool restricted = false;
    if (*restriction && (!parse_flag(restriction, &restricted) || restricted)) {
        restricted = true;
        builder_warn(reading->builder, reading->place,
                     "the edge from '%s' to '%s' is closed, because its restriction is not "
                     "understood: '%s'",
                     edge->from, edge->to, restriction);
    }
    bool locked = read_flag(reading, EDGE_LOCKED, false);
    bool open = read_flag(reading, EDGE_OPEN, !record->fields[EDGE_OPEN].column);
    Enad__V1__Load load = read_load(reading);
    const GPtrArray *types =
        cell_list(record, EDGE_VEHICLES, find_list_separator(record_text(record, EDGE_VEHICLES)));
    if (restricted || locked || !open)
        return NOBODY;
    Access access = {.is_limited = types->len > 0};
    for (unsigned i = 0; i < types->len; i++)
        if (*(char *)types->pdata[i])
            builder_permit(reading->builder, &access, reading->place, types->pdata[i], load, NULL);
    if (types->len == 0 && load != ENAD__V1__LOAD__LOAD_UNSPECIFIED)
        builder_permit(reading->builder, &access, reading->place, "", load, NULL);
    return access;
}

static bool is_two_way(Reading *reading)
{
    bool two_way = read_flag(reading, EDGE_TWO_WAY, false);
    bool one_way = read_flag(reading, EDGE_ONE_WAY, !two_way);
    if (one_way == two_way && *cell_text(reading->record, EDGE_TWO_WAY))
        reject_cell(reading, EDGE_TWO_WAY, "the one-way column says otherwise");
    return !one_way;
}

static void read_end(Reading *reading, const char *name, int x_role)
{
    MapBuilder *builder = reading->builder;
    NodeSpec node = {.name = name, .place = reading->place};
    node.has_position = is_filled(reading, x_role);
    node.x = read_number(reading, x_role);
    node.y = read_number(reading, x_role + 1);
    node.floor = cell_text(reading->record, x_role + 2);
    if (node.has_position != is_filled(reading, x_role + 1))
        fail_at(&builder->problem, node.place, "'%s' needs both an x and a y", name);
    const MapNode *known = g_hash_table_lookup(builder->nodes_by_name, name);
    if (!known)
        builder_add_node(builder, &node);
    else if ((*node.floor && !g_str_equal(node.floor, known->floor)) ||
             (node.has_position &&
              (!known->position || known->position->x != node.x || known->position->y != node.y)))
        fail_at(&builder->problem, node.place,
                "'%s' has another position or floor than in its first row", name);
}

static bool read_row(Record *record, void *data)
{
    Reading *reading = data;
    MapBuilder *builder = reading->builder;
    reading->record = record;
    reading->place = (FilePlace){(uint32_t)record->line, 0};
    reading->numbers.likely_mark = likely_decimal_mark(record->separator);
    if (!record->problem) {
        EdgeSpec edge = {cell_unwrapped(record, EDGE_FROM), cell_unwrapped(record, EDGE_TO),
                         cell_unwrapped(record, EDGE_NAME), .place = reading->place};
        edge.length = read_number(reading, EDGE_LENGTH);
        edge.speed_limit = read_number(reading, EDGE_SPEED);
        edge.seconds = read_seconds(reading);
        edge.access = read_access(reading, &edge);
        builder_add_edge(builder, &edge);
        read_end(reading, edge.from, EDGE_FROM_X);
        read_end(reading, edge.to, EDGE_TO_X);
        EdgeSpec back = edge;
        back.from = edge.to;
        back.to = edge.from;
        if (is_two_way(reading) && !g_str_equal(edge.from, edge.to))
            builder_add_edge(builder, &back);
    }
    if (record->problem)
        fail_at(&builder->problem, reading->place, "%s", record->problem->message);
    return !builder->problem;
}

/* To pass over a column that limits who may pass would open its edges. */
static void check_unread_columns(MapBuilder *builder, const Columns *columns, char **ignored)
{
    g_autoptr(GRegex) limit = g_regex_new(
        "restrict|allow|permit|forbid|prohibit|access|only|closed|lock(ed|$)|vehicle|robot|"
        "direction|(max|limit).*(height|width|weight|load|mass)|(height|width|weight).*(max|limit)",
        G_REGEX_CASELESS, 0, NULL);
    for (unsigned i = 0; !builder->problem && i < columns->all->len; i++) {
        const Column *column = columns->all->pdata[i];
        if (!column->appeared || column->was_read || !*column->name ||
            (ignored && g_strv_contains((const char *const *)ignored, column->name)))
            continue;
        if (column->role >= EDGE_TWO_WAY || g_regex_match(limit, column->name, 0, NULL))
            g_set_error(&builder->problem, ENAD_ERROR,
                        ENAD__V1__ERROR_CODE__ERROR_CODE_INVALID_ARGUMENT,
                        "the column '%s' seems to limit who may pass, and is not understood: give "
                        "it a role with --column, or pass over it with --ignore-column",
                        column->name);
        else
            builder_warn(builder, (FilePlace){0}, "the column '%s' is ignored", column->name);
    }
}

static void warn_of_look_alike(MapBuilder *builder, SimilarNames *seen, const char *name,
                               const char *kind)
{
    const char *other = similar_names_add(seen, name);
    if (other)
        builder_warn(builder, (FilePlace){0}, "'%s' and '%s' look alike, but are two %s", other,
                     name, kind);
}

static void warn_of_look_alikes(MapBuilder *builder)
{
    g_autoptr(GHashTable) nodes = similar_names_new();
    g_autoptr(GHashTable) floors = similar_names_new();
    g_autoptr(GHashTable) types = similar_names_new();
    for (unsigned i = 0; i < builder->nodes->len; i++) {
        const MapNode *node = builder->nodes->pdata[i];
        warn_of_look_alike(builder, nodes, node->name, "nodes");
        warn_of_look_alike(builder, floors, node->floor, "floors");
    }
    for (unsigned i = 0; i < builder->edges->len; i++) {
        const MapEdge *edge = builder->edges->pdata[i];
        for (size_t p = 0; p < edge->n_permits; p++)
            warn_of_look_alike(builder, types, edge->permits[p]->vehicle_type, "vehicle types");
    }
}

void read_edge_list(MapBuilder *builder, const Text *text, const MapOptions *options)
{
    Columns *columns = columns_new(&SCHEMA, options->columns, &builder->problem);
    if (!columns)
        return;
    for (char **name = options->ignored_columns; name && *name; name++)
        columns_find(columns, *name)->role = NO_ROLE;
    Reading reading = {.builder = builder, .numbers.decimal_mark = options->decimal_mark};
    read_csv(text, columns, options->separator, read_row, &reading, &builder->problem);
    if (!builder->problem && columns_check_chosen(columns, &builder->problem) &&
        builder->edges->len)
        check_unread_columns(builder, columns, options->ignored_columns);
    columns_free(columns);
    warn_of_look_alikes(builder);
}
