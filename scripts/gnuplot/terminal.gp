# Loaded by every plot just before it draws, so that bad data leaves no picture. Opens `output` as
# `width` by `height` pixels, and writes `title`, `note` and `warning` in the top `heading` pixels.

# Text is never markup: names from a trace may hold _, ^, @ or braces.
if (format eq "png") {
    set terminal pngcairo noenhanced size width, height font "sans,11" background "white"
}
if (format eq "svg") {
    set terminal svg noenhanced size width, height font "sans-serif,11" fontscale 1.33 \
        background "white"
}
if (format eq "pdf") {
    set terminal pdfcairo noenhanced size width / 100.0, height / 100.0 font "sans,11" \
        fontscale 0.7 linewidth 0.72 background "white"
}
if (output ne "") { set output output }

# Screen coordinates of a distance in pixels from the left, and from the top.
across(pixels) = pixels / real(width)
down(pixels) = 1 - pixels / real(height)

heading = 100
set label shortened(title, width / 13) at screen across(24), down(28) font ",15" textcolor rgb ink
set label shortened(note, width / 8) at screen across(24), down(56) textcolor rgb faint
set label shortened(warning, width / 8) at screen across(24), down(80) textcolor rgb "#c01818"

set border linecolor rgb faint
set tics out nomirror scale 0.6 textcolor rgb ink
unset key
