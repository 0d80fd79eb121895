/* The latest word on each thing that can change. A thing is a digest, a kind and an item. */
#pragma once

#include "storage/sharing/change.h"

enum episode_marking {
    EPISODE_UNMARKED,
    EPISODE_RETAGGED,
    EPISODE_FORGOTTEN,
};

Rows *mark_table_rows(struct sql *sql);
Rows *mark_table_rows_of_episode(struct sql *sql, uint64_t digest);
/* For a kind that is not about episodes. The highest comes first. */
Rows *mark_table_rows_of_kind(struct sql *sql, Enad__Sharing__Mark__KindCase kind);
/* NULL at the end. */
Mark *mark_table_next(struct sql *sql, Rows *rows, ProtobufCAllocator *allocator);

/* Of the stored mark on the same thing. All zeros if there is none. */
struct rank mark_table_rank(struct sql *sql, const Mark *mark, const char *item);

/* `forgetting` may be NULL. It gets the change that forgot the episode. */
enum episode_marking mark_table_marking(struct sql *sql, uint64_t digest,
                                        struct change *forgetting);

/* Replaces the mark on the same thing. One that forgets an episode replaces all on that episode. */
void mark_table_write(struct sql *sql, uint64_t origin, const Mark *mark, const char *item);
