/* The columns of a robot's log. */
#pragma once

#include "client/formats/tables/columns.h"

typedef enum {
    ROLE_NODES,
    ROLE_NODE,
    ROLE_FROM,
    ROLE_TO,
    ROLE_FINAL,
    ROLE_STATUS,
    ROLE_SUCCESS,
    ROLE_ACTION,
    ROLE_SECONDS,
    ROLE_TIME,
    ROLE_END_TIME,
    ROLE_DATE,
    ROLE_ROBOT,
    ROLE_RUN,
    ROLE_ID,
    ROLE_STEP,
    ROLE_TAGS,
    ROLE_KEY,
    ROLE_ENAD_ID,
    ROLE_ENAD_AUTHOR,
    ROLE_ENAD_RENAMED,
    ROLE_ENDS_UNKNOWN,
    ROLE_UNTIMED_STEPS,
    ROLE_RATING,
    ROLE_CODES,
    ROLE_POSES,
    ROLE_X,
    ROLE_Y,
    ROLE_FLOOR,
    ROLE_COUNT,
} Role;

typedef enum {
    SHAPE_UNKNOWN,
    SHAPE_EPISODES,
    SHAPE_VISITS,
    SHAPE_MOVES,
    SHAPE_POSES,
    SHAPE_COUNT,
} Shape;

extern const Schema LOG_SCHEMA;
extern const char *const SHAPE_NAMES[SHAPE_COUNT];

bool shape_fits(Shape shape, RoleSet present);

/* Whether a row is a place at a time, so that a step takes two rows. */
static inline bool shape_is_visits(Shape shape)
{
    return shape == SHAPE_VISITS || shape == SHAPE_POSES;
}
