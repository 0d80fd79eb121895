/* What a robot can expect if it follows the default rule. */
#pragma once

#include "daemon/route/choice.h"

struct forecast {
    double arrival_chance;
    /* Given that it arrives. */
    double steps;
    double seconds;
};

/* For a robot that makes just these moves. The chance is that each ends where it is meant to. */
struct forecast forecast_along(const struct network *network, struct ids moves);

/* One per node, for routes that pass an action which forks. The caller frees them. */
struct forecast *forecast_everywhere(const struct policy *policy);

/* `everywhere` may be NULL. Then each returns false if the robot may meet a fork. */
bool forecast_from(const struct policy *policy, const struct forecast *everywhere, uint32_t node,
                   struct forecast *forecast);

/* The robot first takes these steps, until one of them ends elsewhere. */
bool forecast_after_steps(const struct policy *policy, const struct forecast *everywhere,
                          const struct option *steps, uint32_t count, struct forecast *forecast);
