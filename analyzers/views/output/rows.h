/* Typed rows, rendered as a table, CSV or JSON. Not thread-safe. */
#ifndef RT_ROWS_H
#define RT_ROWS_H

#include "model/core/table.h"
#include "views/output/message.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

enum rt_format {
    RT_FORMAT_TABLE,
    RT_FORMAT_CSV,
    RT_FORMAT_JSON
};

/* A new reference. */
json_t *rt_cell_json(struct rt_cell cell);

/* Prints a whole document, and releases it. */
void rt_json_print(json_t *document, FILE *stream);

/* Where rows go. Commands find one in their arguments, and may alter a copy. */
struct rt_output {
    FILE *stream;
    enum rt_format format;
    size_t most_rows; /* Of a table; 0 for all. */
    bool aligned; /* A table's columns start out wide enough to line up with other such tables. */
};

/* Nothing is printed before the first row or the close, so that a refusal prints no header. The
 * columns must outlive the rows. */
struct rt_rows {
    struct rt_output output;
    const struct rt_column *columns;
    size_t column_count;
    bool any;
    struct rt_grid *grid; /* For a table. */
};

/* The result is owned. */
struct rt_rows *rt_rows_open(const struct rt_output *output, const struct rt_column *columns,
                             size_t column_count);
#define RT_PRINT_ROW(rows, ...) rt_rows_add(rows, (const struct rt_cell[]){__VA_ARGS__})

/* Takes a cell for each column. CSV and JSON keep the order of the calls, and so do tables among
 * equal rows. False when later rows would not be seen, because an unsorted table is full or the
 * stream has failed: the caller may stop. The program's exit reports a failed stdout. */
bool rt_rows_add(struct rt_rows *rows, const struct rt_cell *cells);

/* After the last: counts rows that were never made, since a cut table would not show them. */
void rt_rows_skip(struct rt_rows *rows, size_t count);

void rt_rows_close(struct rt_rows *rows);

#endif
