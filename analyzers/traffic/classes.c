#include "base/text.h"
#include "traffic/traffic.h"

#include <string.h>

/* In the order of the bits of enum rt_class. */
#define CLASS_NAMES "p2p|collective|rma"

bool rt_classes_parse(const struct rt_arguments *arguments, unsigned *classes)
{
    *classes = 0;
    size_t position = 0;
    for (const char *at; (at = rt_arguments_next(arguments, "class", &position));) {
        do {
            at += strspn(at, " ");
            size_t length = strcspn(at, ",");
            int place = rt_text_place(CLASS_NAMES, at, length);
            if (place < 0) {
                rt_error("--class cannot hold '%.*s': list any of " CLASS_NAMES ", with commas",
                         (int)length, at);
                return false;
            }
            *classes |= 1U << place;
            at += length;
        } while (*at++);
    }
    if (!*classes)
        *classes = RT_CLASS_P2P;
    return true;
}

struct rt_spelling rt_classes_spell(unsigned classes)
{
    struct rt_spelling result = {""};
    char *end = result.text;
    for (const char *name = CLASS_NAMES; *name; classes >>= 1) {
        size_t length = strcspn(name, "|");
        if (classes & 1)
            end = mempcpy(stpcpy(end, end == result.text ? "" : " + "), name, length);
        name += length + (name[length] != '\0');
    }
    return result;
}

bool rt_value_parse(const struct rt_arguments *arguments, enum rt_value *value)
{
    int place = (int)*value;
    bool parsed = rt_arguments_choice(arguments, "value", "bytes|messages|mean", &place);
    *value = (enum rt_value)place;
    return parsed;
}

void rt_volume_print(const struct rt_volume *total, unsigned classes, FILE *stream)
{
    fprintf(stream, "%s: %s, %s%s\n", rt_classes_spell(classes).text,
            rt_spell_plural(total->messages, "message").text, rt_spell_bytes(total->bytes).text,
            total->messages || classes != RT_CLASS_P2P ? "" : "; try --class collective,rma");
}
