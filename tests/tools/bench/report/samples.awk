# Reads an experiment's samples (round, group, row, figure, value) for the table and the charts.
# The caller sets `figures` to the names of those to show, the main one first.

BEGIN {
    FS = "\t"
    figure_count = split(figures, figure, " ")
    label["server_cpu_us_each"] = "Server CPU, us each"
    label["per_second"] = "Per second"
    label["p50_us"] = "p50, us"
    label["p99_us"] = "p99, us"
    label["server_growth_kib"] = "Server memory growth, KiB"
    label["bytes_sent"] = "Bytes sent before the stall"
    label["server_bytes_per_client"] = "Server memory, bytes each"
    label["instructions_each"] = "User-space instructions each"
    label["longest_ping_ms"] = "Longest wait of a PING, ms"
    label["ns_each"] = "Time, ns each"
}

!(($2, $3) in line_of) {
    line_of[$2, $3] = ++lines
    group[lines] = $2
    row[lines] = $3
    if (!($2 in first_of))
        first_of[$2] = lines
}

{
    value[line_of[$2, $3], $4, $1] = $5
    rounds = $1
}

# The machine's speed drifts, so a ratio is taken within each round, between neighbours in time.
function take_ratios(line,    r, base) {
    for (r = 1; r <= rounds; r++) {
        base = value[first_of[group[line]], figure[1], r]
        if (base > 0)
            value[line, "ratio", r] = value[line, figure[1], r] / base
    }
}

function quantile(sorted, count, fraction,    at, below) {
    at = 1 + (count - 1) * fraction
    below = int(at)
    return sorted[below] + (at - below) * (sorted[below + 1] - sorted[below])
}

# Sets low, median and high, the quartiles of one figure. Returns the number of samples.
function summarise(line, name,    sorted, count, r, i, x) {
    for (r = 1; r <= rounds; r++) {
        if (!((line, name, r) in value))
            continue
        x = value[line, name, r] + 0
        for (i = ++count; i > 1 && sorted[i - 1] > x; i--)
            sorted[i] = sorted[i - 1]
        sorted[i] = x
    }
    low = quantile(sorted, count, 0.25)
    median = quantile(sorted, count, 0.5)
    high = quantile(sorted, count, 0.75)
    return count
}

# Three significant digits, and commas between thousands.
function number(x,    unit, text) {
    if (x == 0)
        return "0"
    if (x < 99.95)
        return sprintf(x < 0.9995 ? "%.3f" : x < 9.995 ? "%.2f" : "%.1f", x)
    for (unit = 1; x / unit >= 1000; unit *= 10)
        continue
    text = sprintf("%.0f", int(x / unit + 0.5) * unit)
    while (match(text, /[0-9][0-9][0-9][0-9](,|$)/))
        text = substr(text, 1, RSTART) "," substr(text, RSTART + 1)
    return text
}
