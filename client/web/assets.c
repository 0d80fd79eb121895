#include "client/web/assets.h"

#include <gio/gio.h>

static const struct {
    const char *suffix;
    const char *content_type;
} KINDS[] = {
    {".css", "text/css; charset=utf-8"},
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".svg", "image/svg+xml"},
};

Reply asset_at(const char *path)
{
    g_autofree char *name =
        g_strconcat("/enad/page", g_str_equal(path, "/") ? "/index.html" : path, NULL);
    GBytes *content = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++)
        if (g_str_has_suffix(name, KINDS[i].suffix) &&
            (content = g_resources_lookup_data(name, 0, NULL)))
            return (Reply){MHD_HTTP_OK, KINDS[i].content_type, content};
    return refusal(MHD_HTTP_NOT_FOUND, "there is no such page");
}
