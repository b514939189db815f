# SPDX-License-Identifier: MIT
# Usage: gnuplot -c speed.gnuplot BENCH-OUTPUT PNG
set terminal pngcairo size 760,440 font "sans,11"
set output ARG2
set title "Uniform keys, 16 bits each, adversarial ranges of 32 values"
set xlabel "keys"
set ylabel "nanoseconds per range"
set logscale xy
set xrange [7e5:1.5e8]
set xtics ("1M" 1e6, "10M" 1e7, "100M" 1e8)
set grid
set key outside right Left reverse
rows = "< awk '$1 == \"probe\" && $2 == \"uniform\" && $3 >= 1e6 && $4 == \"adversarial\" && $5 == 32 && !seen[$3]++' " . ARG1
set style data linespoints
plot rows using 3:10 title "binary search" lw 2, \
     rows using 3:9 title "baseline, two ranks" lw 2, \
     rows using 3:8 title "baseline" lw 2, \
     rows using 3:6 title "single probe" lw 2, \
     rows using 3:7 title "batched probe" lw 2, \
     rows using 3:11 title "one random load" lw 2 dt 2 lc "gray40"
