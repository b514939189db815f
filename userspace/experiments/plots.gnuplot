# SPDX-License-Identifier: MIT
# Plots the tables of the current folder.
set terminal pngcairo size 760,400 font "sans,11"
set grid
set key outside right Left reverse
set style data linespoints
set linetype 1 lc "#0072b2" lw 2 pt 7
set linetype 2 lc "#d55e00" lw 2 pt 5
set linetype 3 lc "#009e73" lw 2 pt 9
set linetype 4 lc "#cc79a7" lw 2 pt 13
set linetype 5 lc "#e69f00" lw 2 pt 11
set linetype 6 lc "gray40" lw 2 dt 2

set output "correlation.png"
set title "1M uniform keys, 20 bits per key or unit, ranges of 32 values"
set xlabel "correlation D: a range starts within 2^{30(1-D)} of a key"
set ylabel "false-positive rate"
set logscale y
set format y "10^{%L}"
set yrange [1e-6:2]
plot "correlation.txt" using 1:"hashed" title "hashed", \
     "" using 1:"bucketing" title "Bucketing", \
     "" using 1:"prefix" title "prefix, resolution 4096", \
     "" using 1:"bound" with lines lt 6 title "bound"

set output "bits.png"
set title "50,000 uniform keys below 2^{40}; ranges start next to keys, unless far"
set xlabel "bits per key"
set xrange [4:20]
bound(bits, values) = values < 2**(bits - 2) ? values / 2**(bits - 2) : 1
plot "bits.txt" using 1:"hashed-1" title "hashed, 1 value", \
     "" using 1:"hashed-32" lt 3 title "hashed, 32", \
     "" using 1:"hashed-1024" lt 4 title "hashed, 1024", \
     "" using 1:"bucketing-near" lt 2 title "Bucketing, 32", \
     "" using 1:"bucketing-far" lt 5 title "Bucketing, 32, far", \
     for [i = 0:2] bound(x, 32**i) lt 6 lw 1 title i ? "" : "bounds"

unset logscale
set format y "%g"
set autoscale

set output "seeds.png"
set title "12 bits per key, ranges of 32 values next to keys"
set xlabel "seeds, from best to worst"
set ylabel "rate / bound"
set yrange [0:1.2]
plot "seeds.txt" using 1:"uniform" with lines title "uniform keys", \
     "" using 1:"even" with lines title "evenly spaced keys", \
     "" using 1:"real" with lines title "IPv4 ranges", \
     1 lt 6 title "bound"

set output "prefixes.png"
set title "Prefix Bloom filters on four levels, 5 bits per key"
set xlabel "prefix length, in bits"
set ylabel "transfers per query"
set yrange [0:9]
plot for [column = 6:3:-1] "prefixes.txt" using 1:column title columnheader, \
     "" using 1:"absent" title "absent key", \
     "" using 1:"mixed" with lines lt 6 title "mixed"

set style data histograms
set style fill solid noborder
set grid noxtics
set xtics scale 0
unset xlabel
set yrange [0:*]
rows(file, pattern) = sprintf("< grep -E '%s' %s", pattern, file)

set output "store.png"
set title "Four levels, 5 bits per key; a range holds k keys on average"
set xrange [-0.6:5.6]
set xtics ("absent key" 0, "k=0.1" 1, "k=1" 2, "k=10" 3, "k=100" 4, "mixed" 5)
loads(name) = sprintf("< awk '$1 == \"%s\" { for (i = 2; i <= 7; i++) print $i }' store.txt", name)
plot loads("none") using 1 lc "gray70" title "no filter", \
     loads("hashed") using 1 lt 1 title "hashed", \
     loads("prefix-bloom-20") using 1 lt 4 title "prefix Bloom, 20", \
     loads("tuned") using 1 lt 2 title "Bucketing", \
     loads("bucketing-planned") using 1 lt 3 title "Bucketing, planned", \
     loads("oracle") using 1 lc "gray20" title "oracle"

set output "levels.png"
set title "The mixed load, with key bounds on"
set xrange [-0.6:4.6]
set xtics ()
filter(name) = rows("levels.txt", "^[a-z-]+ +" . name . " ")
plot filter("bounds-only") using 8:xtic(1) lc "gray70" title "no filter", \
     filter("bloom-same") using 8 lt 4 title "Bloom, one prefix", \
     filter("bloom-best-each") using 8 lt 5 title "Bloom, per level", \
     filter("prefix-best-each") using 8 lt 3 title "prefix, per level", \
     filter("tuned") using 8 lt 2 title "tuned", \
     filter("fitted-planned") using 8 lt 1 title "fitted, planned", \
     filter("oracle") using 8 lc "gray20" title "oracle"
