# A heatmap of how one run's traffic differs from another's, for `ringtrace plot matrix BASE NEW`.
# The data has the columns src,dst,change. `ranks`, `bin` and `member` are as in matrix.gp.

folder_of(path) = path eq "" || path[strlen(path):*] eq "/" ? path \
    : folder_of(path[1:strlen(path) - 1])
here = folder_of(ARG0)
script = ARG0; argument1 = ARG1; argument2 = ARG2; argument3 = ARG3
load here."common.gp"
if (!exists("ranks")) {
    problem = "use `ringtrace plot matrix BASE NEW --keep`, which writes a script that stands alone"
    eval fail
}
if (!exists("value")) { value = "bytes" }
load here."traffic.gp"

side = (ranks - 1) / bin + 1
cells = side * side
array change[cells]
do for [i = 1:cells] { change[i] = 0.0 }
changed = 0
largest = 0.0
take(i, x) = (change[i] = x, changed = changed + 1, largest = larger(largest, abs(x)), 0)
set datafile separator ","
stats data using ($0 > 0 ? take(int($1) / bin * side + int($2) / bin + 1, $3) : 0) nooutput

# Depth runs from `palest`, for a change of 1, to 1, so that the least change still shows.
base = value eq "messages" ? 10.0 : 2.0
top = larger(1, ceil(log(larger(largest, 1)) / log(base) - 1e-9))
step = (top - 1) / 5 + 1
top = ceil(top / real(step)) * step
palest = 0.2
depth(x) = x == 0 ? NaN : sgn(x) * (palest + (1 - palest) * log(larger(abs(x), 1)) / log(base) / top)
spell_change(x) = (x > 0 ? "+" : "-").spell(abs(x))

title = "Change in ".lower(quantity).": ".title
note = spell_whole(ranks)." ".member.(ranks == 1 ? "" : "s") \
    .(bin > 1 ? ", binned: each cell is ".spell_whole(bin)." by ".spell_whole(bin) : "") \
    ."; ".spell_whole(changed).(changed == 1 ? " cell differs" : " cells differ") \
    .(note eq "" ? "" : "; ".note)
load here."square.gp"

set palette defined (-1 "#0b3c7a", -palest "#a9cbe8", 0 "white", palest "#f7b79b", 1 "#8f0f20")
set cbrange [-1:1]
set cbtics ("no change" 0)
do for [k = 0:top:step] {
    set for [way = -1:1:2] cbtics add (spell_change(way * base**k) depth(way * base**k))
}
set colorbox user origin screen across(legend), down(heading + square) \
    size screen across(24), (square - 30.0) / height
if (changed) {
    set label "log scale" at screen across(legend), down(heading + 8) textcolor rgb faint
} else {
    unset colorbox
    set label "No difference" at graph 0.5, 0.5 center font ",15" textcolor rgb faint
}
if (side <= 12) {
    do for [i = 1:cells] {
        if (change[i] != 0) {
            set label spell_change(change[i]) at x_of(i), y_of(i) center front \
                font (side <= 4 ? ",14" : side <= 8 ? ",11" : ",8") \
                textcolor rgb (abs(depth(change[i])) > 0.6 ? "white" : ink)
        }
    }
}

# Few cells are drawn as shapes, which stay sharp at any zoom; many as one image, which stays small.
half = bin * (side <= 64 ? 0.5 - side / 1536.0 : 0.5)
set style fill solid noborder
layers = "NaN"
if (changed && changed <= 4096) {
    layers = layers.", change using (change[$1] != 0 ? x_of($1) : NaN):(y_of($1)):(half):(half)" \
        .":(depth(change[$1])) with boxxyerror fillcolor palette"
}
if (changed > 4096) {
    layers = layers.", change using (x_of($1)):(y_of($1)):(depth(change[$1])) with image"
}
set datafile separator whitespace
eval "plot ".layers
unset output
