#include "daemon/writer/site/stored_map.h"

#include "daemon/writer/inhibitions/inhibitions.h"
#include "daemon/writer/site/closure_checks.h"
#include "daemon/writer/site/map_difference.h"
#include "daemon/writer/site/succession.h"
#include "proto/contract.h"
#include "storage/site_tables.h"

void stored_map_load(struct writer *writer)
{
    struct site *site = &writer->working.site;
    struct pool scratch = {0};
    site->lineage = lineage_new(document_table_read(&writer->sql, &enad__v1__lineage__descriptor,
                                                    pool_allocator(&scratch)));
    const Enad__V1__SiteMap *definition = document_table_read(
        &writer->sql, &enad__v1__site_map__descriptor, pool_allocator(&scratch));
    if (definition &&
        !(site->map = site_map_new(definition, site->lineage, writer->working.catalog, NULL)))
        sql_damaged(&writer->sql, "the map is malformed");
    pool_clear(&scratch);
}

/* The site as it would be. Unreference it in any case, and after a failure truncate the catalog. */
static bool build_site(struct working_copy *working, const Enad__V1__SiteMap *definition,
                       const Enad__V1__Lineage *lineage, struct site *site, GError **error)
{
    *site = working->site;
    site->map = NULL;
    site->lineage = NULL;
    *site = site_ref(*site);
    site->lineage = lineage_new(lineage);
    site->map = site_map_new(definition, site->lineage, working->catalog, error);
    if (!site->map)
        return false;
    if (definition->n_nodes == 0)
        g_clear_pointer(&site->map, site_map_unref);
    g_autoptr(GPtrArray) keys = lineage_list_given_keys(site->lineage);
    for (uint32_t i = 0; i < keys->len; i++)
        catalog_add_place(working->catalog, keys->pdata[i]);
    return catalog_check_limits(working->catalog, error);
}

static void install(struct writer *writer, struct site site)
{
    if (site.map)
        document_table_write(&writer->sql, &site.map->definition->base);
    else
        document_table_delete(&writer->sql, &enad__v1__site_map__descriptor);
    if (site.lineage)
        document_table_write(&writer->sql, &site.lineage->definition->base);
    else
        document_table_delete(&writer->sql, &enad__v1__lineage__descriptor);
    inhibitions_follow_site(writer);
    site_unref(writer->working.site);
    writer->working.site = site_ref(site);
    inhibitions_follow_site(writer);
    working_copy_note_new_layout(&writer->working);
    writer->working.version.number++;
}

static bool check_lineage(const Enad__V1__Lineage *lineage, GError **error)
{
    for (size_t i = 0; i < lineage->n_keys; i++)
        if (!check_text("the name of a renumbered node", key_name(lineage->keys[i]),
                        MAX_NAME_BYTES - KEY_PREFIX_BYTES, error))
            return false;
    return check_count("bytes of notes on earlier maps",
                       enad__v1__lineage__get_packed_size(lineage), MAX_FRAME_BYTES, error);
}

/* NULL after a failure. The result is the pool's. */
static Enad__V1__Lineage *trace(struct working_copy *working,
                                const Enad__V1__LoadMapRequest *request, struct pool *pool,
                                GError **error)
{
    struct catalog *names = catalog_new();
    struct site_map *draft = site_map_new(request->map, NULL, names, error);
    Enad__V1__Lineage *lineage = NULL;
    if (draft) {
        struct matching matching;
        struct pool scratch = {0};
        if (matching_find(&matching, &working->site, working->catalog, draft, request,
                          working->inhibitions->len > 0, error) &&
            closure_checks_pass(working, draft, &matching, request, error))
            lineage = pool_copy(pool, &succession_trace(working, draft, &matching, &scratch)->base);
        pool_clear(&scratch);
        matching_clear(&matching);
    }
    site_map_unref(draft);
    catalog_unref(names);
    return lineage && check_lineage(lineage, error) ? lineage : NULL;
}

/* A reply must not call one place by a name that the map gives to another. */
static bool check_given_names(const struct site *site, struct catalog *catalog, GError **error)
{
    g_autofree uint32_t *places = site->map ? places_resolve_all(site, catalog) : NULL;
    for (size_t i = 0; places && i < site->map->definition->n_nodes; i++) {
        uint32_t place = places[site->map->nodes[i]];
        const char *name = key_name(catalog_name(catalog, TABLE_NODES, place));
        if (places[places_find(site, catalog, places_key(site, name))] != place)
            return FAIL(
                error, CONFLICT,
                "the new map's '%s' has been renamed to '%s', which the map has for another "
                "place: rename it again or undo that, and then load the map",
                site->map->definition->nodes[i]->name, name);
    }
    return true;
}

bool stored_map_replace(struct writer *writer, const Enad__V1__LoadMapRequest *request,
                        struct pool *pool, Enad__V1__LoadMapResponse *response, GError **error)
{
    struct working_copy *working = &writer->working;
    const Enad__V1__Lineage *lineage = trace(working, request, pool, error);
    if (!lineage)
        return false;
    struct catalog_sizes before = catalog_sizes(working->catalog);
    struct site site;
    bool valid = build_site(working, request->map, lineage, &site, error) &&
                 check_given_names(&site, working->catalog, error);
    if (valid)
        map_difference(working, &site, pool, response);
    if (valid && !request->dry_run) {
        install(writer, site);
        writer_announce(writer, (struct edit){.kind = EDIT_MAP});
    } else {
        catalog_truncate(working->catalog, before);
    }
    site_unref(site);
    return valid;
}

bool stored_map_set(struct writer *writer, const Enad__V1__SiteMap *definition,
                    const Enad__V1__Lineage *lineage, GError **error)
{
    struct catalog_sizes before = catalog_sizes(writer->working.catalog);
    struct site site;
    bool valid = build_site(&writer->working, definition, lineage, &site, error);
    if (valid)
        install(writer, site);
    else
        catalog_truncate(writer->working.catalog, before);
    site_unref(site);
    return valid;
}
