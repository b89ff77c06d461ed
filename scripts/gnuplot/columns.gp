# Prepares to read `data`, a CSV file from ringtrace that a spreadsheet may have saved since: finds
# the separator, the header row, and the columns named in `wanted`. A plot then reads it with
#
#   stats data using (is_row(0) ? take(whole(1), whole(2)) : 0) nooutput
#   eval check_rows
#
# where whole(i) is the number in the i-th wanted column, and text(i) its text.

advice = "write whole numbers, without separators or units"
array place[words(wanted)]
ends_with(s, end) = strlen(s) >= strlen(end) && s[strlen(s) - strlen(end) + 1:*] eq end
trimmed(s) = s eq "" ? s : s[1:1] eq " " || s[1:1] eq "\357\273\277" || s[1:1] eq '"' \
    ? trimmed(s[2:*]) : ends_with(s, " ") || ends_with(s, "\r") || ends_with(s, '"') \
    ? trimmed(s[1:strlen(s) - 1]) : s
# Before 5.4 gnuplot cannot count a row's fields, so the header must be the first row, with commas.
eval "field_count(dummy) = ".(GPVAL_VERSION >= 5.4 ? '$#' : "16")
field(c) = c > field_count(0) ? "" : trimmed(strcol(c))
place_of(name, c) = c > field_count(0) ? 0 : lower(field(c)) eq name ? c : place_of(name, c + 1)
is_header(dummy) = (sum [i = 1:words(wanted)] \
    (place[i] = place_of(word(wanted, i), 1), place[i] > 0)) == words(wanted)

set datafile commentschars ""
found = 0
do for [i = 1:3] {
    if (!found) {
        separator = ",;\t"[i:i]
        set datafile separator separator
        stats data every ::::20 using (found = found || is_header(0), 0) nooutput
    }
}
if (!found) {
    problem = data." has no header row with the columns ".wanted."; it should be the output of " \
        ."ringtrace ".command." --format csv, in UTF-8"
    eval fail
}

# gnuplot would read "1,234", in quotes, as 1. A search by pattern ends at the first short line, so
# it must start at the header.
above = -1
found = 0
while (!found && above < 100) {
    above = above + 1
    stats data skip above every :::0:0:0 using (found = is_header(0), 0) nooutput
}
do for [i = 1:words(wanted) * (separator eq ",")] {
    pattern = '"%*[0-9.],%lf'
    do for [k = 2:place[i]] { pattern = "%*[^,],".pattern }
    split = 0
    eval "stats data skip above using (split = split || valid(1), 0) '".pattern."' nooutput"
    if (split) {
        problem = data.": a number under ".word(wanted, i)." has a comma in it; ".advice
        eval fail
    }
}

text(i) = field(place[i])
is_blank(dummy) = text(1) eq "" && (sum [k = 2:words(wanted)] valid(place[k])) == 0

# Digits, 12.0, 12.00 or 1.2E+10. What 1.234 and 1,234 mean depends on the country.
is_spelling(s, x) = s eq sprintf("%.0f", x) || s eq sprintf("%.1f", x) || s eq sprintf("%.2f", x) \
    || (!strstrt(s, ",") && strstrt(lower(s), "e+")) \
    || (x > 1e15 && !strstrt(s, ",") && !strstrt(s, "."))
complain(i) = (problem = problem ne "" ? problem : \
    sprintf("%s, row %d after the header: %s is %s; %s", \
    data, row, word(wanted, i), valid(place[i]) ? text(i) : "no number", advice), 0)
whole(i) = (x_ = column(place[i]), x_ >= 0 && x_ < 1e40 \
    && (strcol(place[i]) eq sprintf("%.0f", x_) \
    || (x_ == floor(x_) || x_ > 1e15) && is_spelling(text(i), x_)) ? x_ : complain(i))

is_row(dummy) = row < 0 ? (row = is_header(0) ? 0 : -1, 0) \
    : !valid(place[1]) && is_blank(0) ? 0 : (row = row + 1, 1)
problem = ""
row = -1
check_rows = 'if (row < 0) { problem = data." is read several times, so it cannot be a pipe" }; ' \
    .'row = -1; if (problem ne "") { eval fail }'
