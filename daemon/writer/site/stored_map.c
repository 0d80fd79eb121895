#include "daemon/writer/site/stored_map.h"

#include "daemon/writer/site/map_difference.h"
#include "storage/site_tables.h"

void stored_map_load(struct writer *writer)
{
    struct pool scratch = {0};
    const Enad__V1__SiteMap *definition = document_table_read(
        &writer->sql, &enad__v1__site_map__descriptor, pool_allocator(&scratch));
    if (definition &&
        !(writer->working.site.map = site_map_new(definition, writer->working.catalog, NULL)))
        sql_damaged(&writer->sql, "the map is malformed");
    pool_clear(&scratch);
}

/* Returns NULL, with the catalog as it was, if the map is invalid. */
static struct site_map *build_map(struct catalog *catalog, const Enad__V1__SiteMap *definition,
                                  GError **error)
{
    struct catalog_sizes before = catalog_sizes(catalog);
    struct site_map *map = site_map_new(definition, catalog, error);
    if (map && catalog_check_limits(catalog, error))
        return map;
    site_map_unref(map);
    catalog_truncate(catalog, before);
    return NULL;
}

static void install_map(struct writer *writer, struct site_map *map)
{
    if (map->definition->n_nodes) {
        document_table_write(&writer->sql, &map->definition->base);
    } else {
        document_table_delete(&writer->sql, &enad__v1__site_map__descriptor);
        g_clear_pointer(&map, site_map_unref);
    }
    site_map_unref(writer->working.site.map);
    writer->working.site.map = map;
    working_copy_note_new_layout(&writer->working);
    writer->working.version.number++;
}

bool stored_map_replace(struct writer *writer, const Enad__V1__LoadMapRequest *request,
                        struct pool *pool, Enad__V1__LoadMapResponse *response, GError **error)
{
    struct working_copy *working = &writer->working;
    struct catalog_sizes before = catalog_sizes(working->catalog);
    struct site_map *map = build_map(working->catalog, request->map, error);
    if (!map)
        return false;
    map_difference(working, map, pool, response);
    if (request->dry_run) {
        site_map_unref(map);
        catalog_truncate(working->catalog, before);
    } else {
        install_map(writer, map);
        writer_announce(writer, (struct edit){.kind = EDIT_MAP});
    }
    return true;
}

bool stored_map_set(struct writer *writer, const Enad__V1__SiteMap *definition, GError **error)
{
    struct site_map *map = build_map(writer->working.catalog, definition, error);
    if (map)
        install_map(writer, map);
    return map;
}
