/* A log file being read: its options, what a first look showed, and its bad rows. */
#pragma once

#include "client/common/calls.h"
#include "client/formats/tables/record.h"
#include "client/formats/values/dates.h"
#include "client/formats/values/similar_names.h"
#include "client/import/log/roles.h"
#include "client/import/log/time_tags.h"

typedef enum {
    VISIT_STEP_UNKNOWN,
    /* A visit's seconds and action are those of the step that arrives there, or that leaves. */
    VISIT_STEP_ARRIVING,
    VISIT_STEP_LEAVING,
} VisitStep;

/* In metres. */
typedef struct {
    double cell_size;
    double radius;
    double hysteresis;
    bool has_hysteresis;
    char *floor;
    gboolean as_trajectories;
} PoseOptions;

/* Zero and NULL are the defaults. */
typedef struct {
    Shape shape;
    char **columns;
    char *encoding;
    char separator;
    char *list_separator;
    char decimal_mark;
    char *time_format;
    char *timezone;
    int64_t gap_micros;
    VisitStep visit_step;
    char **success_words;
    char **failure_words;
    char **tags;
    char **tag_columns;
    char **tag_times;
    char *source;
    gboolean restore_forgotten;
    bool dry_run;
    PoseOptions poses;
} LogOptions;

typedef struct {
    void (*bad_row)(size_t line, const char *message, void *data);
    void (*progress)(const char *phase, size_t done, size_t total, void *data);
    void *data;
} LogObserver;

typedef struct {
    const LogOptions *options;
    LogObserver observer;
    Text *text;
    Columns *columns;
    DateStyle dates;
    NumberStyle durations;
    TimeTags *time_tags;
    bool is_tum;
    /* What poses are snapped to and checked against, or NULL. Borrowed. */
    const Enad__V1__SiteMap *map;
    const Enad__V1__Region *arena;

    Shape shape;
    /* The roles that have values in the first rows. */
    RoleSet filled;
    MomentKind time_kind;
    const char *list_separator;
    /* The role whose values name runs, or NO_ROLE. */
    int label_role;

    size_t rows;
    /* Where the file's last row begins, once that has been read. */
    size_t last_line;
    size_t bad_rows;
    /* Sentences on what had to be assumed. */
    GPtrArray *notes;
    /* By role, the names seen so far, or NULL. */
    SimilarNames *names[ROLE_COUNT];
} Log;

/* Opens the file, without the first look that log_open adds. */
Log *log_new(const char *path, const LogOptions *options, LogObserver observer, GError **error);
void log_free(Log *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Log, log_free)

/* Visits the rows as the file has them. */
bool log_scan(Log *log, RecordVisitor visit, void *data, GError **error);

/* Visits every row, counting them and reporting progress. */
bool log_read(Log *log, RecordVisitor visit, void *data, GError **error);
void log_reject(Log *log, size_t line, const char *message);
G_GNUC_PRINTF(2, 3) void log_note(Log *log, const char *format, ...);

/* Notes it once if the name differs from an earlier one of this role only in its spelling. */
void log_note_look_alike(Log *log, Role role, const char *name);

/* Rejects a row whose run is stored with other content. */
void log_reject_conflict(Log *log, size_t line, uint64_t episode_id);

static inline void log_progress(const Log *log, const char *phase, size_t done, size_t total)
{
    log->observer.progress(phase, done, total, log->observer.data);
}
