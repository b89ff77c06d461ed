/* Text from traces and users, which may hold any bytes. Nothing here depends on the locale. */
#ifndef RT_TEXT_H
#define RT_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* A copy, to be freed, that is valid UTF-8: each stray byte becomes U+FFFD. */
char *rt_text_valid(const char *text);

/* A copy, to be freed, that is one harmless line of UTF-8: control characters, direction overrides
 * and stray bytes are spelled out, as \x1b or \u202e. */
char *rt_text_printable(const char *text);

/* The terminal columns that printable text takes. */
size_t rt_text_width(const char *text);

/* Shortens printable text in place to `width` columns, at least 3, ending it with "...". */
void rt_text_cut(char *text, size_t width);

/* A copy, to be freed, that is printable, and that a shell reads as one word; quoted only if it
 * must be. */
char *rt_text_shell_word(const char *text);

/* The place of a word in a list such as "a|b|c", or -1. */
int rt_text_place(const char *list, const char *word, size_t length);

/* Finds what a misspelt word was meant to be: set `word`, offer each candidate, read `best`. */
struct rt_suggestion {
    const char *word;
    const char *best; /* NULL if no candidate is close. */
    size_t distance;
};

void rt_suggestion_offer(struct rt_suggestion *suggestion, const char *candidate);

#endif
