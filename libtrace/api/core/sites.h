/* Places in the program's source. Thread-safe. */
#ifndef RT_API_SITES_H
#define RT_API_SITES_H

#include "api/core/names.h"

/* As a caller gives it: the texts are constants, or NULL; the line is 0 if unknown. */
struct rt_site {
    const char *function;
    const char *file;
    int line;
};

struct rt_site_text {
    char text[1024];
};

/* "function file:line", without the file's folder and whatever is unknown. */
struct rt_site_text rt_site_spell(struct rt_site site);

/* The lasting copy of that text. NULL if there is no room. */
const struct rt_name *rt_site_keep(struct rt_site site);

const char *rt_text_constant(const char *text);

#endif
