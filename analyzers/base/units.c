#include "base/units.h"

#include "base/memory.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define NS_PER_SECOND 1000000000

RT_PRINTF(1) static struct rt_spelling spell(const char *format, ...)
{
    struct rt_spelling result;
    va_list values;
    va_start(values, format);
    vsnprintf(result.text, sizeof result.text, format, values);
    va_end(values);
    return result;
}

/* printf has no conversion for 128 bits. */
static struct rt_spelling spell_digits(rt_sum number, int decimals, bool grouped)
{
    char digits[sizeof(struct rt_spelling)];
    char *at = digits + sizeof digits;
    *--at = '\0';
    rt_sum rest = number < 0 ? -number : number;
    for (int place = 0; rest || place <= decimals; place++) {
        if (place && place == decimals)
            *--at = '.';
        else if (place && grouped && place % 3 == 0)
            *--at = ',';
        /* Dividing in 64 bits is many times faster, which `dump` notices. */
        rt_sum tens = rest >> 64 ? rest / 10 : (uint64_t)rest / 10;
        *--at = (char)('0' + (rest - tens * 10));
        rest = tens;
    }
    if (number < 0)
        *--at = '-';
    struct rt_spelling result;
    memcpy(result.text, at, (size_t)(digits + sizeof digits - at));
    return result;
}

struct rt_spelling rt_spell_integer(rt_sum number)
{
    return spell_digits(number, 0, false);
}

struct rt_spelling rt_spell_seconds(rt_sum time_ns)
{
    return spell_digits(time_ns, 9, false);
}

struct rt_spelling rt_spell_count(rt_sum number)
{
    return spell_digits(number, 0, true);
}

struct rt_spelling rt_spell_plural(rt_sum number, const char *noun)
{
    return spell("%s %s%s", rt_spell_count(number).text, noun, number == 1 ? "" : "s");
}

static struct rt_spelling spell_date(int64_t unix_ns, const char *format,
                                     struct tm *(*split)(const time_t *, struct tm *))
{
    struct rt_spelling result = {""};
    time_t seconds = unix_ns / NS_PER_SECOND;
    struct tm parts;
    if (split(&seconds, &parts))
        strftime(result.text, sizeof result.text, format, &parts);
    return result;
}

struct rt_spelling rt_spell_utc(int64_t unix_ns)
{
    return spell_date(unix_ns, "%Y-%m-%dT%H:%M:%SZ", gmtime_r);
}

struct rt_spelling rt_spell_local_time(int64_t unix_ns)
{
    return spell_date(unix_ns, "%Y-%m-%d %H:%M:%S", localtime_r);
}

/* The decimals that give three significant digits. */
static int decimals_for(double value)
{
    return fabs(value) < 9.995 ? 2 : fabs(value) < 99.95 ? 1 : 0;
}

struct rt_spelling rt_spell_bytes(rt_sum bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB", "ZiB"};
    double value = (double)bytes;
    size_t unit = 0;
    for (; fabs(value) >= 1023.5 && unit + 1 < RT_LENGTH(units); unit++)
        value /= 1024;
    return spell("%.*f %s", value == floor(value) ? 0 : decimals_for(value), value, units[unit]);
}

struct rt_spelling rt_spell_duration(rt_sum time_ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double value = (double)time_ns;
    size_t unit = 0;
    for (; fabs(value) >= 999.5 && unit + 1 < RT_LENGTH(units); unit++)
        value /= 1000;
    if (fabs(value) < 999.5)
        return spell("%.*f %s", unit ? decimals_for(value) : 0, value, units[unit]);
    double minutes = round(value / 60);
    if (fabs(minutes) < 60)
        return spell("%.1f min", value / 60);
    if (fabs(minutes) < 6000)
        return spell("%.0f h %02.0f min", trunc(minutes / 60), fabs(fmod(minutes, 60)));
    return spell("%s h", rt_spell_count((rt_sum)round(minutes / 60)).text);
}

struct rt_spelling rt_spell_share(double share)
{
    return share > 0 && share < 0.0005 ? spell("<0.1%%") : spell("%.1f%%", 100 * share);
}

struct rt_spelling rt_spell_real(double value, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    if (unit && strcmp(unit, "%") == 0)
        return spell("%.1f%%", value);
    size_t prefix = 0;
    for (; unit && fabs(value) >= 999.5 && prefix + 1 < RT_LENGTH(prefixes); prefix++)
        value /= 1000;
    if (!unit)
        return spell("%.6g", value);
    if (!prefix && fabs(value) < 1)
        return spell("%.3g %s", value, unit);
    return spell("%.*f %s%s", decimals_for(value), value, prefixes[prefix], unit);
}
