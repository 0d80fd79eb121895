/* Typed values from a log's rows. A failure becomes the record's problem, with the column's name,
 * and gives a harmless value, so a caller reads all it needs and checks the record once. */
#pragma once

#include "client/formats/tables/lists.h"
#include "client/import/log/log.h"

/* Makes the error, if there is one, the record's problem. */
void blame_column(Record *record, int role, const GError *error);

char *cell_name(Record *record, int role);

/* The name of a run or a robot. Data frames save 7 as 7.0, which is read as 7. */
char *cell_label(Record *record, int role);

/* The row's tags and those of --tag and --tag-column, sorted. The array belongs to the record. */
GPtrArray *cell_tags(const Log *log, Record *record);

/* Adds the tags of --tag-time for a row that starts then, and sorts them all. */
void add_time_tags(const Log *log, Record *record, Moment start, GPtrArray *tags);

double cell_metres(Log *log, Record *record, int role);

/* Fails the record unless the daemon has an arena that holds this point. */
void check_in_arena(const Log *log, Record *record, double x, double y);

int64_t cell_duration(Log *log, Record *record, const char *text);
Moment cell_start(Log *log, Record *record);
Moment cell_end(Log *log, Record *record);

/* When the row starts, from its time column, its date column or both. */
bool parse_start(Log *log, const Record *record, Moment *moment, GError **error);
