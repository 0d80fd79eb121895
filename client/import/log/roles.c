#include "client/import/log/roles.h"

const char *const SHAPE_NAMES[] = {"auto", "episodes", "visits", "moves", "poses"};

static const RoleSpec ROLES[ROLE_COUNT] = {
    [ROLE_NODES] = {"nodes", "nodes path route waypoints nodeids trajectory stops",
                    .quantity = QUANTITY_NONE},
    [ROLE_NODE] = {"node",
                   "node nodeid nodename waypoint waypointid lastnodeid currentnode location "
                   "station place vertex stop position",
                   .quantity = QUANTITY_NONE},
    [ROLE_FROM] = {"from", "from origin fromnode startnode sourcenode originnode source src start",
                   .quantity = QUANTITY_NONE},
    [ROLE_TO] = {"to", "to target tonode targetnode endnode nextnode destination dest dst goal end",
                 .quantity = QUANTITY_NONE},
    [ROLE_FINAL] = {"final", "finalnode final endedat actualnode reachednode",
                    .quantity = QUANTITY_NONE},
    [ROLE_STATUS] = {"status", "status result outcome", .quantity = QUANTITY_NONE},
    [ROLE_SUCCESS] = {"success", "success succeeded successful ok", .quantity = QUANTITY_NONE},
    [ROLE_ACTION] = {"action", "actions action actionname", .quantity = QUANTITY_NONE},
    [ROLE_SECONDS] = {"seconds",
                      "seconds duration durations operationtime traveltime timetaken secs sec dt",
                      .quantity = QUANTITY_TIME},
    [ROLE_TIME] = {"time",
                   "starttime datestarted startedat started timestamp datetime time stamp ts t "
                   "arrivaltime arrivedat visitedat when elapsed",
                   .quantity = QUANTITY_TIME, .is_moment = true},
    [ROLE_END_TIME] = {"end-time", "endtime datefinished finishedat finished finishtime",
                       .quantity = QUANTITY_TIME, .is_moment = true},
    [ROLE_DATE] = {"date", "date startdate", .quantity = QUANTITY_NONE},
    [ROLE_ROBOT] = {"robot",
                    "robot robotid robotname vehicle vehicleid agv agvid amr agent serialnumber",
                    .quantity = QUANTITY_NONE},
    [ROLE_RUN] = {"run",
                  "run runid episode episodeid trip tripid mission missionid job jobid task taskid "
                  "orderid routeid pathid",
                  .quantity = QUANTITY_NONE},
    [ROLE_ID] = {"id", "id", .quantity = QUANTITY_NONE},
    [ROLE_STEP] = {"step", "step stepindex seq sequence", .quantity = QUANTITY_NONE},
    [ROLE_TAGS] = {"tags", "tags tag context", .quantity = QUANTITY_NONE},
    [ROLE_KEY] = {"key", "key", .quantity = QUANTITY_NONE},
    [ROLE_ENAD_ID] = {"enad-id", "enadid", .quantity = QUANTITY_NONE},
    [ROLE_ENAD_AUTHOR] = {"enad-author", "enadauthor", .quantity = QUANTITY_NONE},
    [ROLE_ENAD_RENAMED] = {"enad-renamed", "enadrenamed", .quantity = QUANTITY_NONE},
    [ROLE_ENDS_UNKNOWN] = {"ends-unknown", "endsunknown", .quantity = QUANTITY_NONE},
    [ROLE_UNTIMED_STEPS] = {"untimed-steps", "untimedsteps", .quantity = QUANTITY_NONE},
    [ROLE_RATING] = {"rating", "rating", .quantity = QUANTITY_NONE},
    [ROLE_CODES] = {"codes", "codes", .quantity = QUANTITY_NONE},
    [ROLE_POSES] = {"poses", "poses", .quantity = QUANTITY_NONE},
    [ROLE_X] = {"x", "x xm tx px posx posex positionx", .quantity = QUANTITY_LENGTH},
    [ROLE_Y] = {"y", "y ym ty py posy posey positiony", .quantity = QUANTITY_LENGTH},
    [ROLE_FLOOR] = {"floor", "floor level", .quantity = QUANTITY_NONE},
};

bool shape_fits(Shape shape, RoleSet present)
{
    static const RoleSet needed[SHAPE_COUNT] = {
        [SHAPE_VISITS] = ROLE_BIT(ROLE_NODE),
        [SHAPE_MOVES] = ROLE_BIT(ROLE_FROM) | ROLE_BIT(ROLE_TO),
        [SHAPE_POSES] = ROLE_BIT(ROLE_X) | ROLE_BIT(ROLE_Y),
    };
    if (shape == SHAPE_EPISODES)
        return present & (ROLE_BIT(ROLE_NODES) | ROLE_BIT(ROLE_CODES) | ROLE_BIT(ROLE_POSES));
    return (present & needed[shape]) == needed[shape];
}

static bool fits_any_shape(RoleSet present)
{
    return shape_fits(SHAPE_EPISODES, present) || shape_fits(SHAPE_VISITS, present) ||
           shape_fits(SHAPE_MOVES, present) || shape_fits(SHAPE_POSES, present);
}

const Schema LOG_SCHEMA = {
    .roles = ROLES,
    .role_count = ROLE_COUNT,
    .is_enough = fits_any_shape,
    .needs = "a log needs a column 'nodes' (a row per episode), 'node' (a row per visit), 'from' "
             "and 'to' (a row per move), or 'x' and 'y' (a row per pose); name others with "
             "--column ROLE=NAME",
    .nested = ROLE_BIT(ROLE_CODES) | ROLE_BIT(ROLE_POSES),
};
