#include "client/cli/options/departure_options.h"

#include "client/cli/arguments/values.h"

void traveller_options_init(TravellerOptions *options)
{
    *options = (TravellerOptions){
        .vehicle = ENAD__V1__VEHICLE__INIT,
        .entries =
            {
                TEXT_OPTION("robot", &options->robot, "NAME", "Who is asking"),
                TEXT_OPTION("vehicle", &options->type, "TYPE", "Its type, for the map's limits"),
                TEXT_OPTION("load", &options->load, "STATE", "empty or loaded"),
                TEXT_OPTION("load-set", &options->load_set, "NAME",
                            "The kind of load that it carries"),
            },
    };
}

bool traveller_options_finish(TravellerOptions *options, char **robot, Enad__V1__Vehicle **vehicle,
                              GError **error)
{
    static const char *const loads[] = {"empty", "loaded"};
    *robot = or_empty(options->robot);
    if (!options->type && !options->load && !options->load_set)
        return true;
    int load = 0;
    if (!parse_choice("--load", options->load, loads, G_N_ELEMENTS(loads), &load, error))
        return false;
    *vehicle = &options->vehicle;
    options->vehicle.type = or_empty(options->type);
    options->vehicle.load_set = or_empty(options->load_set);
    if (options->load)
        options->vehicle.load = (Enad__V1__Load)(ENAD__V1__LOAD__LOAD_EMPTY + load);
    return true;
}

bool parse_departure(Invocation *invocation, const char *text, int64_t *depart_us, GError **error)
{
    if (!parse_time("--at", text, depart_us, error))
        return false;
    g_autoptr(Response) response = fetch_status(invocation->client, error);
    return response &&
           parse_time_in(time_zone_in_use(response->get_status), "--at", text, depart_us, error);
}
