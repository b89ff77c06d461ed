#include "api/core/sites.h"

#include <stdio.h>
#include <string.h>

static struct rt_names texts;

struct rt_site_text rt_site_spell(struct rt_site site)
{
    const char *function = site.function ? site.function : "";
    const char *file = site.file ? basename(site.file) : "";
    struct rt_site_text out;
    snprintf(out.text, sizeof out.text, site.line > 0 ? "%.700s%s%.255s:%d" : "%.700s%s%.255s",
             function, *function && *file ? " " : "", file, site.line);
    return out;
}

static const struct rt_name *keep(const char *text)
{
    return rt_names_get(&texts, (struct rt_name_key){.text = text, .length = strlen(text)}, NULL);
}

const struct rt_name *rt_site_keep(struct rt_site site)
{
    return keep(rt_site_spell(site).text);
}

const char *rt_text_constant(const char *text)
{
    const struct rt_name *name = text ? keep(text) : NULL;
    return name ? name->text : NULL;
}
