/* How gateways number their changes. record.proto explains the terms. */
#pragma once

#include "record.pb-c.h"
#include "storage/sql.h"

typedef Enad__Sharing__SharedImprint SharedImprint;
typedef Enad__Sharing__Mark Mark;

#define MARK_KIND(name) ENAD__SHARING__MARK__KIND_##name
#define MARK_OF(name, ...)                                                                         \
    ((Mark){PROTOBUF_C_MESSAGE_INIT(&enad__sharing__mark__descriptor),                             \
            .kind_case = MARK_KIND(name), __VA_ARGS__})

struct change {
    uint64_t origin;
    uint64_t position;
};

/* Inclusive. */
struct span {
    uint64_t origin;
    uint64_t first;
    uint64_t last;
};

/* No two changes rank the same. If they could, two gateways might each keep another of two equal
 * marks, and neither would be found when they refill a broker between them. */
struct rank {
    uint64_t stamp;
    struct change change;
};

/* From two columns: origin and position. */
static inline struct change change_in_row(Rows *rows, int column)
{
    return (struct change){sql_unsigned(rows, column), sql_unsigned(rows, column + 1)};
}
