# Usage: awk -v seed=N -v target=FUNCTION -f lab/items.awk -f mistake.awk SOURCE
# Prints the source with one mistake in one line of that function: a statement left out, or a small
# change. The seed chooses which. The line, before and after, goes to stderr.
function offer(at, span, replacement) {
    place[++choices] = at
    extent[choices] = span
    instead[choices] = replacement
}

BEGIN {
    count = split(" < , <= , <= , < , > , >= , >= , > , == , != , != , == , && , || , || , && , + , - , - , + ," \
        " + 1,, - 1,, += , = , -= , += ,++,--,--,++,(!,(, !, ,true,false,false,true,sizeof *,sizeof , | , & ", swap, ",")
    read_items(ARGV[1])
    id = keyed[ARGV[1], "function " target]
    for (at = index(bare[id], "{"); at < length(bare[id]); at++) {
        rest = substr(bare[id], at)
        for (i = 1; i < count; i += 2)
            if (index(rest, swap[i]) == 1 && rest !~ /^ !=/)
                offer(at, length(swap[i]), swap[i + 1])
        if (match(rest, /^\n +[*a-zA-Z_][A-Za-z0-9_]*([-[(.+]| [-+|]?=)[^\n]*;/) && rest !~ /^\n +(log_|assert)/)
            offer(at + match(rest, /[^ \n]/) - 1, match(rest, /; *\n/) - match(rest, /[^ \n]/), "(void)0")
    }
    if (!choices)
        exit 1
    choice = seed % choices + 1
    before = substr(text[id], 1, place[choice] - 1)
    old = substr(text[id], place[choice])
    new = instead[choice] substr(old, extent[choice] + 1)
    text[id] = before new
    for (i = 1; i <= size[ARGV[1]]; i++)
        printf "%s", whole_item(item[ARGV[1], i])
    sub(/.*\n */, "", before)
    print before substr(old, 1, index(old, "\n") - 1) "  =>  " before substr(new, 1, index(new, "\n") - 1) >"/dev/stderr"
}
