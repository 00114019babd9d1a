# Reads FOLDER/FILE:COUNT for each copy of a file to write, with its count of unwritten functions.
# Prints each folder after a word: "earlier" if a later attempt replaces it, "best", or "other".
# The best has the most finished files, then the most files, then the fewest unwritten functions.
# Any program has a main.c, so that counts for less. Of two that tie, one inside the other is a backup.
{
    folder = left = $0
    sub(/[^\/]*$/, "", folder)
    sub(/.*:/, "", left)
    rank[folder] += 1000 - left + 100000 * (left + 0 == 0 && !/\/main\.c:0$/)

    # One series is attempt1/ and attempt2/, or handin.tar.gz, handin.tar-2.gz and handin (3).zip.
    name = tolower(folder)
    if (!match(name, /attempt[ _-]?[0-9]+/) && sub(/(\.tar)?\.(zip|tar|t?gz|xz|bz2)\/.*/, "", name))
        match(name, /(-| ?\()[0-9]+\)?$/)
    digits = RSTART ? substr(name, RSTART, RLENGTH) : 0
    gsub(/[^0-9]/, "", digits)
    name = RSTART ? substr(name, 1, RSTART - (substr(name, RSTART, 1) != "a")) : name
    sub(/\.tar$/, "", name)
    series[folder] = name
    if ((attempt[folder] = digits + 0) > latest[name])
        latest[name] = attempt[folder]
}

END {
    for (folder in rank)
        if (attempt[folder] < latest[series[folder]])
            rank[folder] = 0
        else if (rank[folder] > most)
            most = rank[folder]
    for (folder in rank) {
        is_best = rank[folder] == most
        for (outer in rank)
            is_best = is_best && !(outer != folder && rank[outer] == most && index(folder, outer) == 1)
        print (is_best ? "best" : rank[folder] ? "other" : "earlier"), folder
    }
}
