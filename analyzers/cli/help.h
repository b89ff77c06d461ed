#ifndef RT_HELP_H
#define RT_HELP_H

#include "cli/command.h"

void rt_help_overview(FILE *stream);
void rt_help_command(const struct rt_command *command);

#endif
