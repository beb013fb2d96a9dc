#include "monitor/page.h"

/* C17 has no #embed, but the assembler can do the same. */
#define EMBED(symbol, file)                                                                                    \
    __asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"" HL_PAGE_DIR "/" file "\"\n.byte 0\n.popsection"); \
    extern const char(symbol)[] __attribute__((visibility("hidden")))

EMBED(hl_page_html, "index.html");
EMBED(hl_page_css, "page.css");
EMBED(hl_page_js, "page.js");
EMBED(hl_page_charts, "charts.js");
EMBED(hl_page_text, "text.js");
EMBED(hl_page_icon, "icon.svg");

bool hl_page_serve(const char *path, hl_server_reply *out)
{
    static const struct {
        const char *path, *content_type, *text;
    } files[] = {
        {"/", "text/html; charset=utf-8", hl_page_html},
        {"/page.css", "text/css; charset=utf-8", hl_page_css},
        {"/page.js", "text/javascript; charset=utf-8", hl_page_js},
        {"/charts.js", "text/javascript; charset=utf-8", hl_page_charts},
        {"/text.js", "text/javascript; charset=utf-8", hl_page_text},
        {"/icon.svg", "image/svg+xml", hl_page_icon},
    };
    for (size_t i = 0; i < HL_COUNT(files); i++) {
        if (strcmp(path, files[i].path) == 0) {
            out->content_type = files[i].content_type;
            hl_buf_append_text(&out->body, files[i].text);
            return true;
        }
    }
    return false;
}
