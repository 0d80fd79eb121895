#include "client/import/log/roles.h"

const char *const SHAPE_NAMES[] = {"auto", "episodes", "visits", "moves", "poses"};

static const RoleSpec ROLES[ROLE_COUNT] = {
    [ROLE_NODES] = {"nodes", "nodes path route waypoints nodeids trajectory stops", false},
    [ROLE_NODE] = {"node",
                   "node nodeid nodename waypoint waypointid lastnodeid currentnode location "
                   "station place vertex stop position",
                   false},
    [ROLE_FROM] = {"from", "from origin fromnode startnode sourcenode originnode source src start",
                   false},
    [ROLE_TO] = {"to", "to target tonode targetnode endnode nextnode destination dest dst goal end",
                 false},
    [ROLE_FINAL] = {"final", "finalnode final endedat actualnode reachednode", false},
    [ROLE_STATUS] = {"status", "status result outcome", false},
    [ROLE_SUCCESS] = {"success", "success succeeded successful ok", false},
    [ROLE_ACTION] = {"action", "actions action actionname", false},
    [ROLE_SECONDS] = {"seconds",
                      "seconds duration durations operationtime traveltime timetaken secs sec dt",
                      true},
    [ROLE_TIME] = {"time",
                   "starttime datestarted startedat started timestamp datetime time stamp ts t "
                   "arrivaltime arrivedat visitedat when elapsed",
                   true},
    [ROLE_END_TIME] = {"end-time", "endtime datefinished finishedat finished finishtime", true},
    [ROLE_DATE] = {"date", "date startdate", false},
    [ROLE_ROBOT] = {"robot",
                    "robot robotid robotname vehicle vehicleid agv agvid amr agent serialnumber",
                    false},
    [ROLE_RUN] = {"run",
                  "run runid episode episodeid trip tripid mission missionid job jobid task taskid "
                  "orderid routeid pathid",
                  false},
    [ROLE_ID] = {"id", "id", false},
    [ROLE_STEP] = {"step", "step stepindex seq sequence", false},
    [ROLE_TAGS] = {"tags", "tags tag context", false},
    [ROLE_KEY] = {"key", "key", false},
    [ROLE_ENAD_ID] = {"enad-id", "enadid", false},
    [ROLE_ENAD_AUTHOR] = {"enad-author", "enadauthor", false},
    [ROLE_ENDS_UNKNOWN] = {"ends-unknown", "endsunknown", false},
    [ROLE_UNTIMED_STEPS] = {"untimed-steps", "untimedsteps", false},
    [ROLE_RATING] = {"rating", "rating", false},
    [ROLE_CODES] = {"codes", "codes", false},
    [ROLE_POSES] = {"poses", "poses", false},
    [ROLE_X] = {"x", "x xm tx px posx posex positionx", false},
    [ROLE_Y] = {"y", "y ym ty py posy posey positiony", false},
    [ROLE_FLOOR] = {"floor", "floor level", false},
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
