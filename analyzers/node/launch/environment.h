/* Edits this process's environment, so that what it starts is traced. */
#ifndef RT_ENVIRONMENT_H
#define RT_ENVIRONMENT_H

#include <stdbool.h>

void rt_environment_set(const char *name, const char *value);

/* Makes a library's path, which is replaced, fit for LD_PRELOAD. That has no quoting, so a path
 * with a space, colon or dollar goes through a link in the user's cache folder. False, with errno
 * set, if the link cannot be made. */
bool rt_environment_plain_path(char **path);

/* Puts the front library ahead of what is preloaded already. */
void rt_environment_preload(const char *front);

/* Arranges for the preload and the settings to reach the ranks on other nodes. */
void rt_environment_forward(const char *front);

#endif
