/* The options that say who travels, and when. */
#pragma once

#include "client/cli/arguments/command.h"

/* --robot, --vehicle, --load and --load-set, for a table of options. */
typedef struct {
    char *robot;
    char *type;
    char *load;
    char *load_set;
    Enad__V1__Vehicle vehicle;
    GOptionEntry entries[5];
} TravellerOptions;

void traveller_options_init(TravellerOptions *options);

/* The vehicle is left as it is unless an option describes one. */
bool traveller_options_finish(TravellerOptions *options, char **robot, Enad__V1__Vehicle **vehicle,
                              GError **error);

/* Reads the value of --at by the site's clocks, which it asks the daemon for. */
bool parse_departure(Invocation *invocation, const char *text, int64_t *depart_us, GError **error);
