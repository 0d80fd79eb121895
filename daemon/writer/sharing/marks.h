/* The marks table: the latest word on each thing that can change. */
#pragma once

#include "daemon/writer/sharing/ledger.h"
#include "record.pb-c.h"

typedef Enad__Sharing__Mark Mark;

#define MARK_KIND(name) ENAD__SHARING__MARK__KIND_##name
#define MARK_OF(name, ...)                                                                         \
    ((Mark){PROTOBUF_C_MESSAGE_INIT(&enad__sharing__mark__descriptor),                             \
            .kind_case = MARK_KIND(name), __VA_ARGS__})

/* No two changes rank the same. If they could, two gateways might each keep another of two equal
 * marks, and neither would be found when they refill a broker between them. */
struct rank {
    uint64_t stamp;
    struct change change;
};

bool outranks(struct rank a, struct rank b);
/* From three columns: stamp, origin and position. */
struct rank rank_in_row(Rows *rows, int column);

/* Stores a mark from elsewhere, unless it is outranked. */
bool marks_merge(struct writer *writer, uint64_t origin, const Mark *mark);

/* Stores one of this gateway's, above any that it knows. Does nothing unless it has joined a site.
 */
void marks_add(struct writer *writer, Mark mark);

/* The marks of an episode, or with digest 0 all of one kind, the highest first. */
Rows *marks_of_episode(struct sql *sql, uint64_t digest);
Rows *marks_of_kind(struct sql *sql, Enad__Sharing__Mark__KindCase kind);
/* NULL at the end. */
Mark *marks_next(struct sql *sql, Rows *rows, struct pool *pool);

enum fate {
    UNMARKED,
    RETAGGED,
    FORGOTTEN,
};

/* `forgetting` may be NULL. It gets the change that forgot the episode. */
enum fate marks_fate(struct sql *sql, uint64_t digest, struct change *forgetting);
