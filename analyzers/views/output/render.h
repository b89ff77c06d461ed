/* What rows.c and its renderers share. Commands need only rows.h. */
#ifndef RT_RENDER_H
#define RT_RENDER_H

#include "views/output/rows.h"

/* With every digit. Empty for an unknown cell, and for text. */
struct rt_spelling rt_cell_exact(const struct rt_cell *cell);

/* As a table shows it. The first is not for text, and the second is to be freed. */
struct rt_spelling rt_cell_spell(struct rt_cell cell);
char *rt_cell_readable(const struct rt_cell *cell);

/* The table renderer, with the contract of rt_rows_open, add, skip and close. */
struct rt_grid;
struct rt_grid *rt_grid_open(const struct rt_output *output, const struct rt_column *columns,
                             size_t column_count);
bool rt_grid_add(struct rt_grid *grid, const struct rt_cell *cells);
void rt_grid_skip(struct rt_grid *grid, size_t count);
void rt_grid_close(struct rt_grid *grid);

#endif
