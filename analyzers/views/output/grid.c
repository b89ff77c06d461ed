/* Rows as a table for people. Memory follows the rows that are shown. */
#include "base/memory.h"
#include "base/text.h"
#include "views/output/render.h"
#include "views/output/terminal.h"
#include "views/output/wrap.h"

#include <math.h>
#include <stdlib.h>

/* A long unsorted table is printed in batches, and its columns widen as they must. */
#define BATCH_ROWS 1000
#define WIDEST_TEXT 60
#define BAR_WIDTH 16
#define ALIGNED_FIRST_WIDTH 20
#define ALIGNED_WIDTH 9
#define GAP 2
#define TINY 0.005 /* Of the heaviest row. */

struct field {
    char *text;
    double size;
};

struct line {
    double weight;
    size_t number;
    struct field *fields;
};

struct shown_column {
    const struct rt_column *column;
    size_t source; /* Its place among the cells. */
    size_t width;
    double largest;
    bool numeric;
};

struct rt_grid {
    struct rt_output output;
    struct shown_column *shown;
    size_t shown_count;
    const struct rt_column *sorted_by;
    size_t sort_source;
    struct line *lines;
    size_t line_count;
    size_t added;
    size_t printed;
    bool pruned;
    double lightest_kept; /* Once pruned. */
};

static const char *heading_of(const struct rt_column *column)
{
    return column->heading ? column->heading : column->name;
}

struct rt_grid *rt_grid_open(const struct rt_output *output, const struct rt_column *columns,
                             size_t column_count)
{
    struct rt_grid *grid = rt_allocate(1, sizeof *grid);
    grid->output = *output;
    grid->shown = rt_allocate(column_count, sizeof *grid->shown);
    for (int leading = 1; leading >= 0; leading--) {
        for (size_t i = 0; i < column_count; i++) {
            unsigned flags = columns[i].flags;
            if (flags & RT_COLUMN_SORTS) {
                grid->sorted_by = &columns[i];
                grid->sort_source = i;
            }
            if (flags & (RT_COLUMN_DATA_ONLY | RT_COLUMN_ABSENT) ||
                leading != !!(flags & RT_COLUMN_LEADS))
                continue;
            grid->shown[grid->shown_count++] =
                (struct shown_column){.column = &columns[i],
                                      .source = i,
                                      .width = rt_text_width(heading_of(&columns[i]))};
        }
    }
    for (size_t i = 0; output->aligned && i + 1 < grid->shown_count; i++)
        grid->shown[i].width =
            RT_LARGER(grid->shown[i].width, i ? ALIGNED_WIDTH : ALIGNED_FIRST_WIDTH);
    return grid;
}

static int compare_lines(const void *a, const void *b)
{
    const struct line *left = a;
    const struct line *right = b;
    int order = RT_COMPARE(right->weight, left->weight);
    return order ? order : RT_COMPARE(left->number, right->number);
}

static void keep_lines(struct rt_grid *grid, size_t count)
{
    while (grid->line_count > count) {
        struct field *fields = grid->lines[--grid->line_count].fields;
        for (size_t i = 0; i < grid->shown_count; i++)
            free(fields[i].text);
        free(fields);
    }
}

static void keep_heaviest(struct rt_grid *grid)
{
    RT_SORT(grid->lines, grid->line_count, compare_lines);
    size_t most = grid->output.most_rows;
    if (most && grid->line_count > most) {
        keep_lines(grid, most);
        grid->pruned = true;
        grid->lightest_kept = grid->lines[most - 1].weight;
    }
}

/* Returns the columns used. Anything above zero leaves a mark. */
static size_t print_bar(FILE *stream, double size, double largest)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    bool fine = rt_terminal()->unicode;
    size_t steps = fine ? 8 : 1;
    size_t length = size > 0 ? (size_t)ceil(size / largest * BAR_WIDTH * (double)steps) : 0;
    for (size_t i = 0; i < length / steps; i++)
        fputs(fine ? "█" : "#", stream);
    fputs(eighths[length % steps], stream);
    return (length + steps - 1) / steps;
}

/* The headings if `fields` is NULL. Blanks are held back, so that no line ends in them. */
static void print_line(const struct rt_grid *grid, const struct field *fields)
{
    FILE *stream = grid->output.stream;
    size_t blanks = 0;
    size_t start = 0;
    fputs(fields ? "" : rt_style(RT_STYLE_DIM), stream);
    for (size_t i = 0; i < grid->shown_count; i++) {
        const struct shown_column *shown = &grid->shown[i];
        const char *text = fields ? fields[i].text : heading_of(shown->column);
        if (fields && shown->column->flags & RT_COLUMN_WRAPS) {
            fprintf(stream, "%*s", (int)blanks, "");
            rt_wrap_print(stream, start, text);
            return;
        }
        size_t spare = shown->width - rt_text_width(text);
        blanks += shown->numeric ? spare : 0;
        if (*text) {
            fprintf(stream, "%*s%s", (int)blanks, "", text);
            blanks = 0;
        }
        blanks += GAP + (shown->numeric ? 0 : spare);
        start += shown->width + GAP;
        if (shown->column->flags & RT_COLUMN_BAR) {
            size_t used = 0;
            if (fields && fields[i].size > 0) {
                fprintf(stream, "%*s", (int)blanks, "");
                blanks = 0;
                used = print_bar(stream, fields[i].size, shown->largest);
            }
            blanks += BAR_WIDTH - used + GAP;
            start += BAR_WIDTH + GAP;
        }
    }
    fprintf(stream, "%s\n", fields ? "" : rt_style(RT_STYLE_PLAIN));
}

static void print_lines(struct rt_grid *grid)
{
    for (size_t row = 0; row < grid->line_count; row++) {
        for (size_t i = 0; i < grid->shown_count; i++) {
            struct shown_column *shown = &grid->shown[i];
            const struct field *field = &grid->lines[row].fields[i];
            size_t width = rt_text_width(field->text);
            shown->width = RT_LARGER(shown->width, width);
            shown->largest = fmax(shown->largest, field->size);
        }
    }
    if (!grid->printed)
        print_line(grid, NULL);
    for (size_t row = 0; row < grid->line_count; row++)
        print_line(grid, grid->lines[row].fields);
    grid->printed += grid->line_count;
    keep_lines(grid, 0);
}

static struct field *spell_fields(struct rt_grid *grid, const struct rt_cell *cells)
{
    struct field *fields = rt_allocate(grid->shown_count, sizeof *fields);
    for (size_t i = 0; i < grid->shown_count; i++) {
        struct shown_column *shown = &grid->shown[i];
        const struct rt_cell *cell = &cells[shown->source];
        fields[i] = (struct field){rt_cell_readable(cell), fmax(rt_cell_value(*cell), -INFINITY)};
        if (cell->type == RT_CELL_SHARE)
            shown->largest = fmax(shown->largest, 1);
        if (grid->output.most_rows && !(shown->column->flags & RT_COLUMN_WRAPS))
            rt_text_cut(fields[i].text, WIDEST_TEXT);
        shown->numeric |= cell->type != RT_CELL_UNKNOWN && cell->type != RT_CELL_TEXT &&
                          cell->type != RT_CELL_DATE && cell->type != RT_CELL_BOOLEAN;
    }
    return fields;
}

bool rt_grid_add(struct rt_grid *grid, const struct rt_cell *cells)
{
    size_t most = grid->output.most_rows;
    struct line line = {.number = grid->added++};
    if (grid->sorted_by) {
        line.weight = fmax(rt_cell_value(cells[grid->sort_source]), -INFINITY);
        if (grid->pruned && line.weight <= grid->lightest_kept)
            return true;
    } else if (most && line.number >= most) {
        return false;
    }
    line.fields = spell_fields(grid, cells);
    RT_APPEND(grid->lines, grid->line_count, line);
    if (grid->sorted_by && most && grid->line_count > 2 * most)
        keep_heaviest(grid);
    else if (!grid->sorted_by && grid->line_count == BATCH_ROWS)
        print_lines(grid);
    return true;
}

void rt_grid_skip(struct rt_grid *grid, size_t count)
{
    grid->added += count;
}

static void print_note(const struct rt_grid *grid)
{
    FILE *stream = grid->output.stream;
    fputs(rt_style(RT_STYLE_DIM), stream);
    if (!grid->added)
        fputs("(no rows)", stream);
    else if (grid->sorted_by)
        fprintf(stream, "(the top %zu of %s rows by %s", grid->printed,
                rt_spell_count(grid->added).text, heading_of(grid->sorted_by));
    else
        fprintf(stream, "(the first %zu rows", grid->printed);
    fprintf(stream, "%s%s\n", grid->added ? "; --all or --format csv gives the rest)" : "",
            rt_style(RT_STYLE_PLAIN));
}

void rt_grid_close(struct rt_grid *grid)
{
    if (grid->sorted_by)
        keep_heaviest(grid);
    while (grid->output.most_rows && grid->sorted_by && grid->sorted_by->flags & RT_COLUMN_TRIMS &&
           grid->line_count > 1 &&
           grid->lines[grid->line_count - 1].weight < TINY * grid->lines->weight)
        keep_lines(grid, grid->line_count - 1);
    print_lines(grid);
    if (!grid->added || grid->printed < grid->added)
        print_note(grid);
    free(grid->lines);
    free(grid->shown);
    free(grid);
}
