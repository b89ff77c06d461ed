# A heatmap of who sent how much to whom.
#
#   ringtrace matrix TRACE --format csv > matrix.csv
#   gnuplot -c matrix.gp matrix.csv matrix.png [bytes|messages|mean]
#
# Besides those of common.gp, these can be set with -e before -c:
#
#   ranks    how many there are; by default, one more than the highest in the data
#   bin      how many ranks share a row or column; by default, the fewest that fit in 256
#   member   "rank" or "node"

folder_of(path) = path eq "" || path[strlen(path):*] eq "/" ? path \
    : folder_of(path[1:strlen(path) - 1])
here = folder_of(ARG0)
script = ARG0; argument1 = ARG1; argument2 = ARG2; argument3 = ARG3
load here."common.gp"
if (!exists("value")) { value = "bytes" }
load here."traffic.gp"
command = "matrix"
wanted = "src dst messages bytes"
load here."columns.gp"

# A matrix by node holds host names. They are numbered as they appear, senders first, in a
# catalogue of entries such as "\nNAME\t0000012".
by_name = 0
has_letter(s) = s ne "" \
    && (strstrt("abcdefghijklmnopqrstuvwxyz", lower(s[1:1])) > 0 || has_letter(s[2:*]))
is_name(i) = has_letter(shortened(text(i), 40))
stats data every ::::40 \
    using (is_row(0) && row == 1 ? (by_name = is_name(1) && is_name(2)) : 0) nooutput
eval check_rows
if (!exists("member")) { member = by_name ? "node" : "rank" }
if (!exists("ranks") || by_name) { ranks = 0 }
catalogue = ""
number_of(name) = (entry_ = strstrt(catalogue, "\n".name."\t"), entry_ \
    ? (entry_ = entry_ + strlen(name) + 2, int(real(catalogue[entry_:entry_ + 6]))) \
    : (catalogue = catalogue.sprintf("\n%s\t%7d", name, ranks), ranks = ranks + 1, ranks - 1))
party(i) = by_name ? number_of(text(i)) : whole(i)
if (by_name) {
    stats data using (is_row(0) ? party(1) : 0) nooutput
    eval check_rows
}
stats data using (is_row(0) ? (top_ = larger(party(1), party(2)), \
    ranks = larger(ranks, top_ + 1)) : 0) nooutput
eval check_rows
if (by_name) {
    array names[ranks]
    stats data using (is_row(0) \
        ? (names[party(1) + 1] = text(1), names[party(2) + 1] = text(2), 0) : 0) nooutput
    eval check_rows
}
if (ranks > 2147483647) {
    problem = data." names a rank beyond any that MPI can have"
    eval fail
}
ranks = int(larger(ranks, 1))
if (!exists("bin")) { bin = 1 }
while ((ranks - 1) / bin >= 256) { bin = bin * 2 }
side = (ranks - 1) / bin + 1
cells = side * side

array messages[cells]
array bytes[cells]
do for [i = 1:cells] { messages[i] = 0.0; bytes[i] = 0.0 }
take(i, m, b) = (messages[i] = messages[i] + m, bytes[i] = bytes[i] + b, 0)
cell_at(src, dst) = int(src) / bin * side + int(dst) / bin + 1
stats data using (is_row(0) ? take(cell_at(party(1), party(2)), whole(3), whole(4)) : 0) nooutput
eval check_rows

# Colour is linear in the logarithm, which leaves the choice of ticks to this script.
logarithm(x) = value eq "messages" ? log10(x) : log2(x)
power(x) = value eq "messages" ? 10.0**x : 2.0**x
shown(i) = measure(messages[i], bytes[i])
is_zero(i) = messages[i] > 0 && shown(i) == 0
array shade[cells]
low = 1e9
high = -1e9
do for [i = 1:cells] {
    shade[i] = shown(i) > 0 ? logarithm(shown(i)) : NaN
    if (shown(i) > 0) { low = smaller(low, shade[i]); high = larger(high, shade[i]) }
}
coloured = low <= high
zeros = (sum [i = 1:cells] is_zero(i)) > 0
low = coloured ? floor(low + 1e-9) : 0
high = larger(coloured ? ceil(high - 1e-9) : 0, low + 1)
step = (high - low - 1) / 10 + 1
low = floor(low / real(step)) * step
high = ceil(high / real(step)) * step

if (!exists("title")) { title = "" }
title = quantity." between ".member."s".(title eq "" ? "" : ": ".title)
note = spell_whole(ranks)." ".member.(ranks == 1 ? "" : "s") \
    .(bin > 1 ? ", binned: each cell is ".spell_whole(bin)." by ".spell_whole(bin) : "") \
    ."; ".spell_totals(sum [i = 1:cells] messages[i], sum [i = 1:cells] bytes[i]) \
    .(note eq "" ? "" : "; ".note)

load here."square.gp"

set palette defined (0 "#f6e04b", 1 "#6cc86a", 2 "#21918c", 3 "#38588c", 4 "#3a0f5c")
set cbrange [low:high]
set cbtics (spell(power(low)) low)
do for [k = low + step:high:step] { set cbtics add (spell(power(k)) k) }
if (value eq "messages" && high - low <= 3) {
    do for [k = low:high - 1] {
        set for [m = 2:5:3] cbtics add (spell(m * power(k)) k + log10(m))
    }
}
set colorbox user origin screen across(legend), down(heading + square - 90) \
    size screen across(24), (square - 120.0) / height
set cblabel ""
if (coloured) {
    set label "log scale" at screen across(legend), down(heading + 8) textcolor rgb faint
} else {
    unset colorbox
}
grey_level = 180
grey = grey_level * 0x010101
do for [k = 0:zeros] {
    y = heading + square - 12 - 32 * k
    set object rectangle from screen across(legend), down(y + 12) \
        to screen across(legend + 24), down(y - 12) \
        fillcolor rgb (k ? grey : 0xffffff) fillstyle solid border rgb faint
    set label (k ? "0 B messages" : "no messages") at screen across(legend + 34), down(y) \
        textcolor rgb ink
}
if (!coloured && !zeros) {
    set label "No traffic" at graph 0.5, 0.5 center font ",15" textcolor rgb faint
}

if (side <= 12) {
    do for [i = 1:cells] {
        if (messages[i] > 0) {
            set label spell(shown(i)) at x_of(i), y_of(i) center front \
                font (side <= 4 ? ",14" : side <= 8 ? ",11" : ",8") \
                textcolor rgb (shown(i) > 0 && shade[i] > low + 0.4 * (high - low) ? "white" : ink)
        }
    }
}

# Few cells are drawn as shapes, which stay sharp at any zoom; many as one image, which stays small.
half = bin * (0.5 - side / 1536.0)
set style fill solid noborder
layers = "NaN"
if (coloured && side <= 64) {
    layers = layers.", shade using (shade[$1] == shade[$1] ? x_of($1) : NaN):(y_of($1))" \
        .":(half):(half):(shade[$1]) with boxxyerror fillcolor palette"
}
if (coloured && side > 64) {
    layers = layers.", shade using (x_of($1)):(y_of($1)):(shade[$1]) with image"
}
if (zeros && side > 64) {
    layers = layers.", shade using (x_of($1)):(y_of($1)):(grey_level):(grey_level):(grey_level)" \
        .":(255 * is_zero($1)) with rgbalpha"
}
if (zeros && side <= 64) {
    layers = layers.", shade using (is_zero($1) ? x_of($1) : NaN):(y_of($1)):(half):(half)" \
        ." with boxxyerror fillcolor rgb grey"
}
set datafile separator whitespace
eval "plot ".layers
unset output
