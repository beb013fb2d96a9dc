#include "storage/store_url.h"

#include <ctype.h>

#include "base/text.h"
#include "storage/storage.h"

static char *normalized(const char *path)
{
    hl_buf root = {0};
    for (const char *at = path; *at; at += *at == '/') {
        size_t size = strcspn(at, "/");
        if (size > 1 || (size == 1 && *at != '.')) {
            hl_buf_append(&root, "/", root.size > 0);
            hl_buf_append(&root, at, size);
        }
        at += size;
    }
    return hl_buf_take_text(&root);
}

hl_status hl_store_url_parse(const char *text, hl_store_url *out, hl_error *err)
{
    const char *colon = strstr(text, ":/");
    const char *authority = colon[2] == '/' ? colon + 3 : colon + 1;
    size_t authority_size = strcspn(authority, "/");
    out->scheme = hl_text_of_view(hl_view_at(text, (size_t)(colon - text)));
    for (char *at = out->scheme; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    out->authority = hl_text_of_view(hl_view_at(authority, authority_size));
    out->root = normalized(authority + authority_size);
    out->location = hl_format("%s://%s%s%s", out->scheme, out->authority, *out->root ? "/" : "", out->root);

    /* A secret key may hold a slash, which ends the authority early and leaves a port that is no number. */
    const char *port = strrchr(out->authority, ':');
    bool has_bad_port = port && !strchr(port, ']') && (!port[1] || port[1 + strspn(port + 1, "0123456789")]);
    if (strchr(out->authority, '@') || (has_bad_port && strchr(authority, '@')))
        return hl_fail(err, HL_BAD_OPTION,
                       "the table's URL holds credentials, which would be shown wherever the table is named; give them "
                       "in the environment or with -o");
    if (has_bad_port)
        return hl_fail(err, HL_BAD_OPTION, "the port in %s is not a number", out->location);
    if (!hl_path_is_inside(out->root))
        return hl_fail(err, HL_BAD_OPTION, "%s holds '..', which a URL of a table may not", out->location);
    return HL_OK;
}

void hl_store_url_free(hl_store_url *url)
{
    free(url->scheme);
    free(url->authority);
    free(url->root);
    free(url->location);
    *url = (hl_store_url){0};
}
