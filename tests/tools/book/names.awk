# Reports each make target, bug, scene, part and flag of the course's programs that a page shows in
# code but that does not exist. This is all that can be checked of a command that is not run.

function fail(message) {
    printf "%s:%d: %s\n", FILENAME, FNR, message
    failed = 1
}

function output_of(command,    line) {
    if (!(command in outputs)) {
        outputs[command] = ""
        while ((command | getline line) > 0)
            outputs[command] = outputs[command] line " \n"
        close(command)
    }
    return outputs[command]
}

# A pattern for the directory of the step that a make command names, by default the last.
function step_of(command) {
    return match(command, /STEP=(step)?0?[1-7]/) ? \
        "step0" substr(command, RSTART + RLENGTH - 1, 1) "_*" : "step07_*"
}

# A value that is not a plain name, such as a file or a placeholder, is not looked up.
function check_setting(command, setting,    value) {
    value = setting
    sub(/^[A-Z]+=/, "", value)
    if (value !~ /^[a-z][a-z0-9-]*$/)
        return
    if (setting ~ /^BUG=/ || index(command, "bug NAME=" value)) {
        if (!index(output_of("make bug"), " " value " "))
            fail("make bug lists no " value)
    } else if (setting ~ /^SCENE=/) {
        if (!index(output_of("make trace"), "  " value " "))
            fail("make trace lists no scene " value)
    } else if (setting ~ /^PART=/) {
        if (!index(output_of("tests/tools/steps/parts.sh list " step_of(command)), "\t" value "\t"))
            fail("that step's diff has no part " value)
    }
}

function check(command,    words, count, i, word, program, in_make) {
    sub(/(^| )#.*/, "", command)
    gsub(/[|;&()]/, " ; ", command)
    gsub(/ARGS=|["']/, "", command)
    count = split(command, words, " ")
    for (i = 1; i <= count; i++) {
        word = words[i]
        if (word == ";") {
            program = in_make = ""
        } else if (word == "make" && (i == 1 || words[i - 1] ~ /^(;|sudo)$/)) {
            in_make = 1
        } else if (word ~ /^(\.\/)?(step0[1-7]_[a-z_\/]*server|build\/load)$/) {
            program = word
        } else if (program != "" && match(word, /^--[a-z-]+/)) {
            if (output_of(program " --help") !~ substr(word, 1, RLENGTH) "[^a-z-]")
                fail(program " has no flag " word)
        } else if (in_make && word ~ /^[A-Z]+=/) {
            check_setting(command, word)
        } else if (in_make && word ~ /^[a-z][a-z-]*$/) {
            if (!index(output_of("make help"), "make " word " ") &&
                !index(output_of("cat tests/kit/lab/*.make"), "\n" word ":"))
                fail("make help lists no target " word ", and a lab has none")
            if (word == "run")
                program = step_of(command) "/server"
        } else {
            in_make = in_make && word ~ /^-[js]/
        }
    }
}

match($0, /^ *```+/) && (fence == "" || $0 == fence) {
    fence = fence == "" ? substr($0, 1, RLENGTH) : ""
    language = substr($0, RLENGTH + 1)
    if (language == "sh" && FILENAME ~ /\/0[1-9]_/ && previous !~ /^<!-- not run: .+ -->$/)
        fail("a chapter's commands go in a console fence, or under <!-- not run: REASON -->")
    next
}

language == "sh" { check($0) }

fence == "" {
    count = split($0, spans, "`")
    for (span = 2; span < count; span += 2)
        check(spans[span])
}

{ previous = $0 }

END { exit failed }
