# A bar for each range of message sizes.
#
#   ringtrace histogram TRACE --format csv > histogram.csv
#   gnuplot -c histogram.gp histogram.csv histogram.png [messages|bytes|mean]

folder_of(path) = path eq "" || path[strlen(path):*] eq "/" ? path \
    : folder_of(path[1:strlen(path) - 1])
here = folder_of(ARG0)
script = ARG0; argument1 = ARG1; argument2 = ARG2; argument3 = ARG3
load here."common.gp"
if (!exists("value")) { value = "messages" }
load here."traffic.gp"
command = "histogram"
wanted = "min_bytes messages bytes"
load here."columns.gp"

# Bin 1 holds empty messages, and bin i the sizes from 2^(i-2) up to twice that.
bins = 65
array messages[bins]
array bytes[bins]
do for [i = 1:bins] { messages[i] = 0.0; bytes[i] = 0.0 }
bin_of(size) = size < 1 ? 1 : smaller(floor(log2(size) + 0.5) + 2, bins)
take(i, m, b) = (messages[i] = messages[i] + m, bytes[i] = bytes[i] + b, 0)
# Open MPI's monitoring does not keep the bytes of each size, which a count can do without.
bytes_known = 1
bytes_in_row(dummy) = value eq "messages" && !valid(place[3]) ? (bytes_known = 0) : whole(3)
stats data using (is_row(0) ? take(bin_of(whole(1)), whole(2), bytes_in_row(0)) : 0) nooutput
eval check_rows

shown(i) = measure(messages[i], bytes[i])
first = 0
last = 0
most = 0
do for [i = 1:bins] {
    if (messages[i] > 0) { first = first ? first : i; last = i; most = larger(most, shown(i)) }
}
total = sum [i = 1:bins] shown(i)

if (!exists("title")) { title = "" }
title = quantity." by size range".(title eq "" ? "" : ": ".title)
all_messages = sum [i = 1:bins] messages[i]
note = (bytes_known ? spell_totals(all_messages, sum [i = 1:bins] bytes[i]) \
    : spell_count(all_messages)." messages") \
    .(note eq "" ? "" : "; ".note)

rows = last - first + 1
tall = larger(rows * 26, 80)
width = 1000
height = tall + 170
load here."terminal.gp"
set margins at screen across(210), at screen across(width - 170), \
    at screen down(heading + tall), at screen down(heading)

span(i) = i == 1 ? "0 B" : i == 2 ? "1 B" \
    : i < 12 ? sprintf("%d to %d B", 2**(i - 2), 2**(i - 1) - 1) \
    : spell_bytes(2.0**(i - 2))." to < ".spell_bytes(2.0**(i - 1))
percent(x) = x > 0 && x < 0.1 ? "< 0.1%" : x > 99.9 && x < 100 ? "> 99.9%" : sprintf("%.1f%%", x)
share(i) = value eq "mean" || total == 0 ? "" : "  (".percent(100 * (shown(i) / total)).")"

tick = value eq "messages" ? 10.0**floor(log10(larger(most, 1))) \
    : 2.0**larger(ceil(log2(larger(most, 1) / 6.0)), 0)
if (value eq "messages" && tick > 1 && most < 3 * tick) { tick = tick / 2 }
set xrange [0:larger(most, 1)]
set yrange [last + 0.7:first - 0.7]
set border 3
set xlabel quantity textcolor rgb ink
set xtics (spell(0) 0)
set for [k = 1:floor(most / tick)] xtics add (spell(k * tick) k * tick)
set grid xtics linetype 1 linecolor rgb "#e4e4e4"
unset ytics

set datafile separator whitespace
if (first) {
    do for [i = first:last] {
        set label span(i) at graph 0, first i right offset -1, 0 \
            textcolor rgb (messages[i] > 0 ? ink : faint)
        if (messages[i] > 0) {
            set label spell(shown(i)).share(i) at shown(i), i offset 0.7, 0 front textcolor rgb ink
        }
    }
    plot messages using (0):($2 > 0 ? $1 : NaN):(0):(shown($1)):($1 - 0.38):($1 + 0.38) \
        with boxxyerror fillstyle solid noborder fillcolor rgb "#2a788e"
} else {
    set label "No traffic" at graph 0.5, 0.5 center font ",15" textcolor rgb faint
    plot NaN
}
unset output
