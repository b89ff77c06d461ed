#include "views/output/rows.h"

#include "base/memory.h"
#include "base/text.h"
#include "views/output/render.h"
#include "views/output/terminal.h"

#include <stdlib.h>
#include <string.h>

static void write_csv_text(const char *raw, FILE *stream)
{
    bool watched = stream == stdout && rt_terminal()->present;
    char *text = watched ? rt_text_printable(raw) : rt_text_valid(raw);
    bool quoted = strpbrk(text, ",;\"\t\r\n");
    if (quoted)
        fputc_unlocked('"', stream);
    /* A spreadsheet would run it as a formula, quoted or not. */
    if (*text && strchr("=+-@\t\r", *text))
        fputc_unlocked('\'', stream);
    for (const char *at = text; *at; at++) {
        if (*at == '"')
            fputc_unlocked('"', stream);
        fputc_unlocked(*at, stream);
    }
    if (quoted)
        fputc_unlocked('"', stream);
    free(text);
}

/* The header if `cells` is NULL. */
static void write_csv(const struct rt_rows *rows, const struct rt_cell *cells)
{
    FILE *stream = rows->output.stream;
    const char *separator = "";
    for (size_t i = 0; i < rows->column_count; i++) {
        if (!rt_column_is_data(&rows->columns[i]))
            continue;
        fputs_unlocked(separator, stream);
        separator = ",";
        if (!cells)
            fputs_unlocked(rows->columns[i].name, stream);
        else if (cells[i].type == RT_CELL_TEXT)
            write_csv_text(cells[i].text, stream);
        else
            fputs_unlocked(rt_cell_exact(&cells[i]).text, stream);
    }
    fputc_unlocked('\n', stream);
}

static void write_json_value(const struct rt_cell *cell, FILE *stream)
{
    if (cell->type == RT_CELL_TEXT || cell->type == RT_CELL_DATE) {
        json_t *value = rt_cell_json(*cell);
        json_dumpf(value, stream, JSON_ENCODE_ANY);
        json_decref(value);
    } else {
        /* The digits of the CSV: Jansson's numbers would round large sums and long times. */
        fputs_unlocked(cell->type == RT_CELL_UNKNOWN ? "null" : rt_cell_exact(cell).text, stream);
    }
}

static void write_json(const struct rt_rows *rows, const struct rt_cell *cells)
{
    FILE *stream = rows->output.stream;
    const char *separator = rows->any ? ",\n{" : "\n{";
    for (size_t i = 0; i < rows->column_count; i++) {
        if (!rt_column_is_data(&rows->columns[i]))
            continue;
        fprintf(stream, "%s\"%s\": ", separator, rows->columns[i].name);
        separator = ", ";
        write_json_value(&cells[i], stream);
    }
    fputc_unlocked('}', stream);
}

struct rt_rows *rt_rows_open(const struct rt_output *output, const struct rt_column *columns,
                             size_t column_count)
{
    struct rt_rows *rows = rt_new(1, sizeof *rows);
    *rows = (struct rt_rows){*output, columns, .column_count = column_count};
    return rows;
}

static void begin(struct rt_rows *rows)
{
    if (rows->output.format == RT_FORMAT_TABLE)
        rows->grid = rt_grid_open(&rows->output, rows->columns, rows->column_count);
    else if (rows->output.format == RT_FORMAT_CSV)
        write_csv(rows, NULL);
    else
        fputc('[', rows->output.stream);
}

bool rt_rows_add(struct rt_rows *rows, const struct rt_cell *cells)
{
    bool wanted = true;
    if (rt_terminal()->present)
        rt_progress_clear();
    if (!rows->any)
        begin(rows);
    if (rows->grid)
        wanted = rt_grid_add(rows->grid, cells);
    else if (rows->output.format == RT_FORMAT_CSV)
        write_csv(rows, cells);
    else
        write_json(rows, cells);
    rows->any = true;
    return wanted && !ferror_unlocked(rows->output.stream);
}

void rt_rows_skip(struct rt_rows *rows, size_t count)
{
    if (rows->grid)
        rt_grid_skip(rows->grid, count);
}

void rt_rows_close(struct rt_rows *rows)
{
    if (!rows->any)
        begin(rows);
    if (rows->grid)
        rt_grid_close(rows->grid);
    else if (rows->output.format == RT_FORMAT_JSON)
        fputs(rows->any ? "\n]\n" : "]\n", rows->output.stream);
}
