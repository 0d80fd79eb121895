/* What has been declared about the site, as opposed to experienced. Each part is immutable and
 * counted, and is replaced whole. */
#pragma once

#include "daemon/site/site_map.h"
#include "daemon/site/space.h"

struct attribute {
    uint32_t node;
    double value;
};

struct site {
    /* From an attribute's name to a GArray of its entries, the highest value first. */
    GHashTable *attributes;
    /* From a node that has been renamed to the node of its new name, which may have been too. */
    GHashTable *aliases;
    /* From a name that a renaming has given to its key. */
    GHashTable *given_names;
    /* These may be NULL. */
    struct site_map *map;
    struct lineage *lineage;
    struct space *space;
    /* NULL for UTC. */
    GTimeZone *time_zone;
    /* A GRefString, or NULL if none was set. Without `time_zone`, this machine does not know it. */
    char *time_zone_name;
};

static inline GHashTable *attributes_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
}

static inline GHashTable *given_names_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
}

static inline struct site site_ref(struct site site)
{
    return (struct site){g_hash_table_ref(site.attributes),
                         g_hash_table_ref(site.aliases),
                         g_hash_table_ref(site.given_names),
                         site_map_ref(site.map),
                         lineage_ref(site.lineage),
                         space_ref(site.space),
                         site.time_zone ? g_time_zone_ref(site.time_zone) : NULL,
                         site.time_zone_name ? g_ref_string_acquire(site.time_zone_name) : NULL};
}

static inline void site_unref(struct site site)
{
    g_hash_table_unref(site.attributes);
    g_hash_table_unref(site.aliases);
    g_hash_table_unref(site.given_names);
    site_map_unref(site.map);
    lineage_unref(site.lineage);
    space_unref(site.space);
    g_clear_pointer(&site.time_zone, g_time_zone_unref);
    g_clear_pointer(&site.time_zone_name, g_ref_string_release);
}

static inline bool site_has_positions(const struct site *site)
{
    return site->space || (site->map && g_hash_table_size(site->map->spots));
}

/* By the site's clocks, from 0 at Monday's midnight. */
static inline uint8_t site_hour_of_week(const struct site *site, int64_t time_us)
{
    const int64_t week = 7 * G_TIME_SPAN_DAY;
    GTimeZone *zone = site->time_zone;
    if (zone)
        time_us +=
            G_TIME_SPAN_SECOND *
            g_time_zone_get_offset(zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL,
                                                                   time_us / G_TIME_SPAN_SECOND));
    /* 1970 began on a Thursday. */
    return (uint8_t)((time_us % week + week + 3 * G_TIME_SPAN_DAY) % week / G_TIME_SPAN_HOUR);
}

/* Follows renamings alone. See places.h for all that makes two nodes one place. */
static inline uint32_t site_resolve(const struct site *site, uint32_t node)
{
    for (void *next; (next = g_hash_table_lookup(site->aliases, GUINT_TO_POINTER(node)));)
        node = GPOINTER_TO_UINT(next);
    return node;
}
