# Opens a picture with the axes of a matrix: `side` rows and columns, of `bin` of the `ranks` each.

# With `names`, an array, rows and columns are labelled by name.
named = exists("names") && ranks <= 32
left = named ? 190 : 110
square = 768
width = left + square + 190
height = square + (named ? 290 : 180)
load here."terminal.gp"
set margins at screen across(left), at screen across(left + square), \
    at screen down(heading + square), at screen down(heading)

edge(k) = k * bin - 0.5
set xrange [edge(0):edge(side)]
set yrange [edge(side):edge(0)]
set xlabel "Receiving ".member textcolor rgb ink
set ylabel "Sending ".member offset -1, 0 textcolor rgb ink
# Powers of two line up with nodes, but long ones are hard to read.
tick = 1
while (ranks > tick * (ranks > 1000 ? 8 : 16)) { tick = tick * 2 }
if (ranks > 8192 && ranks % 256) {
    tick = 10**floor(log10(ranks / 2.5))
    if (ranks > 10 * tick) { tick = tick * (ranks > 20 * tick ? 5 : 2) }
}
set tics format "%.0f"
set xtics 0, tick, ranks - 1
set ytics 0, tick, ranks - 1
if (named) {
    set tics format ""
    set xlabel offset 0, -7
    set ylabel offset -14, 0
    do for [k = 0:ranks - 1] {
        name = shortened(names[k + 1], 16)
        set label name at graph 0, first k right offset -1.2, 0 textcolor rgb ink
        set label name at first k, graph 0 right rotate by 90 offset 0, -0.6 textcolor rgb ink
    }
    set xtics 1
    set ytics 1
}

# The middle of cell i, counted from 1 by rows, and where the legend starts.
x_of(i) = edge((int(i) - 1) % side + 0.5)
y_of(i) = edge((int(i) - 1) / side + 0.5)
legend = left + square + 28
