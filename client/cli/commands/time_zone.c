/* enactl time-zone. */
#include "client/cli/commands/commands.h"
#include "client/cli/output/print.h"

bool run_time_zone(Invocation *invocation, GError **error)
{
    if (!parse_arguments(invocation, NULL, error) ||
        (invocation->operands &&
         !set_time_zone(invocation->client, invocation->operands[0], error)))
        return false;
    g_autoptr(Response) response = fetch_status(invocation->client, error);
    if (!response)
        return false;
    Enad__V1__SetTimeZoneRequest zone = ENAD__V1__SET_TIME_ZONE_REQUEST__INIT;
    zone.name = response->get_status->time_zone;
    if (!print_if_json(invocation, &zone.base))
        say("The site's time zone is %s.", phrase_time_zone(response->get_status));
    return true;
}
