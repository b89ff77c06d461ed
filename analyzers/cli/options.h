/* The options of a command, its own and the common ones, for the parser and the help. */
#ifndef RT_OPTIONS_H
#define RT_OPTIONS_H

#include "cli/command.h"

/* NULL past the last. */
const struct rt_option *rt_option_at(const struct rt_command *command, size_t index);

/* True for the name of a common option, whichever commands take it. */
bool rt_option_is_common(const char *name);

#endif
