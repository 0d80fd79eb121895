#include "daemon/writer/site/time_zone.h"

#include "proto/contract.h"
#include "storage/site_tables.h"

static bool is_in_tzdata(const char *name)
{
    if (!g_regex_match_simple("^[A-Z][-+/\\w]*\\z", name, 0, 0))
        return false;
    const char *directory = g_getenv("TZDIR");
    g_autofree char *path =
        g_build_filename(directory ? directory : "/usr/share/zoneinfo", name, NULL);
    g_autofree char *contents = NULL;
    return g_file_get_contents(path, &contents, NULL, NULL) && g_str_has_prefix(contents, "TZif");
}

/* GLib would also take any file's path, this machine's "localtime", and POSIX rules, in which UTC+2
 * lies west of Greenwich. */
static GTimeZone *find_zone(const char *name)
{
    bool is_fixed = g_regex_match_simple("^(UTC|[-+]\\d\\d:\\d\\d)\\z", name, 0, 0);
    return is_fixed || is_in_tzdata(name) ? g_time_zone_new_identifier(name) : NULL;
}

static void install(struct site *site, const char *name)
{
    g_clear_pointer(&site->time_zone, g_time_zone_unref);
    g_clear_pointer(&site->time_zone_name, g_ref_string_release);
    site->time_zone = find_zone(name);
    site->time_zone_name = g_ref_string_new(name);
    if (!site->time_zone)
        g_warning("the site's time zone '%s' is not in this machine's tzdata, so UTC stands in for "
                  "it: install or update tzdata, and restart enad",
                  name);
}

void time_zone_load(struct writer *writer)
{
    struct pool scratch = {0};
    const Enad__V1__SetTimeZoneRequest *stored = document_table_read(
        &writer->sql, &enad__v1__set_time_zone_request__descriptor, pool_allocator(&scratch));
    if (stored)
        install(&writer->working.site, stored->name);
    pool_clear(&scratch);
}

void time_zone_set(struct writer *writer, char *name)
{
    Enad__V1__SetTimeZoneRequest stored = ENAD__V1__SET_TIME_ZONE_REQUEST__INIT;
    stored.name = name;
    document_table_write(&writer->sql, &stored.base);
    install(&writer->working.site, name);
    /* Every rhythm must be learnt again, by the new hours. */
    writer->working.version.epoch++;
    writer->working.version.number++;
}

bool time_zone_define(struct writer *writer, char *name, GError **error)
{
    g_autoptr(GTimeZone) zone = find_zone(name);
    if (!zone)
        return FAIL(error, INVALID_ARGUMENT,
                    "'%s' is not a time zone in the daemon's tzdata: give an IANA name such as "
                    "Europe/Berlin or UTC, or a fixed offset such as +02:00",
                    name);
    time_zone_set(writer, name);
    writer_announce(writer, (struct edit){.kind = EDIT_TIME_ZONE});
    return true;
}
