/* The columns of a robot's log. */
#pragma once

#include "client/formats/columns.h"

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
    ROLE_ENDS_UNKNOWN,
    ROLE_UNTIMED_STEPS,
    ROLE_COUNT,
} Role;

typedef enum {
    SHAPE_UNKNOWN,
    SHAPE_EPISODES,
    SHAPE_VISITS,
    SHAPE_MOVES,
    SHAPE_COUNT,
} Shape;

extern const Schema LOG_SCHEMA;
extern const char *const SHAPE_NAMES[SHAPE_COUNT];

bool shape_fits(Shape shape, RoleSet present);
