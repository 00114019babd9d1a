# Turns result files into points, by "The rule" of docs/teaching.md. `report` in common.sh runs it.
# The files are plain.tsv, address.tsv, thread.tsv and remarks.txt. The variable `unwritten` is the
# number of functions that are still to be written.
BEGIN { EXPLAINED_AT_MOST = 3; UNLISTED = "unlisted" }

FILENAME ~ /remarks\.txt$/ {
    remarks = remarks $0 "\n"
    next
}

function unescape(text,    parts, count, i, result) {
    count = split(text, parts, /\\\\/)
    for (i = 1; i <= count; i++) {
        gsub(/\\n/, "\n", parts[i])
        result = result (i > 1 ? "\\" : "") parts[i]
    }
    return result
}

# A test counts once in a topic, with its first failure.
function record(topic, test, text) {
    if (!((topic, test) in failure))
        tests[topic, ++test_count[topic]] = test
    if (failure[topic, test] == "")
        failure[topic, test] = text
}

function limit_to(percent, why) {
    if (ceiling_percent == "" || percent < ceiling_percent) {
        ceiling_percent = percent
        ceiling_reason = why
    }
}

function weigh(test, suite, kind, shown,    grave) {
    grave = ceilings["grave_ceiling"]
    if (kind == "unwritten" && unwritten > 0)
        limit_to(grave > unwritten ? grave - unwritten : 0, "functions still to write: " unwritten)
    else if (kind == "unwritten" || kind == "crash")
        limit_to(grave, shown " crashes")
    else if (kind == "report")
        limit_to(grave, "a sanitizer reports " shown)
    else if (suite in is_grave || test in is_grave)
        limit_to(grave, shown " fails, and it guards against loss")
    else
        limit_to(ceilings["ceiling"], shown " fails")
}

# Takes one run of one test. `run` is "plain" or a sanitizer.
function take(run, test, mode, result, hidden, message,    suite, topic, watcher, kind, text) {
    suite = substr(test, 1, index(test, "/") - 1)
    topic = suite in topic_of ? topic_of[suite] : UNLISTED
    watcher = ("SAN=" run) in topic_of ? topic_of["SAN=" run] : ""
    if (suite == "build" && ENVIRON["TEST_HIDDEN"] != "" && index(message, ENVIRON["TEST_HIDDEN"] "/")) {
        secrets = unescape(message) "\n"
        message = "A hidden test does not build with these files. Do their headers still declare all that the lab's did?"
    }
    if (suite == "build" && run == "plain") {
        failed_check = test
        problem = unescape(message) "\n"
        return
    }
    if (result == "skip" || (topic != UNLISTED && points[topic] == 0))
        return
    kind = result == "fail" ? kind_of(message) : "pass"
    if (kind == "stray" || (kind == "repeat" && test in is_stray)) {
        is_stray[test] = stray_output = 1
        kind = "pass"
    }
    if (kind != "pass") {
        text = "mode:     " mode (watcher == "" ? "" : ", with SAN=" run) "\n" unescape(message)
        weigh(test, suite, kind, hidden ? "a hidden test" : test)
    }
    if (hidden) {
        has_hidden[topic] = has_hidden[watcher] = hidden_ran = 1
        if (text != "" && !is_told[test]++)
            secrets = secrets "FAIL " test "\n" text "\n"
        text = text == "" ? "" : "This test is hidden."
    }
    if (watcher != "" && (kind == "report" || suite == "build")) {
        record(watcher, test, text)
        return
    }
    record(topic, test, text)
    if (watcher != "")
        record(watcher, test, "")
    if (topic == UNLISTED && !hidden && !is_unlisted[suite]++)
        unlisted = unlisted " " suite
}

split($0, field, "\t") == 8 {
    run = FILENAME
    gsub(/.*\/|\.tsv$/, "", run)
    take(run, field[2], field[3], field[5], field[7] ~ /\/hidden$/, field[8])
}

# Sets failed[topic], summary[topic] and output[topic].
function explain(topic,    i, test, text) {
    for (i = 1; i <= test_count[topic]; i++) {
        test = tests[topic, i]
        if (failure[topic, test] == "")
            continue
        text = text "\nFAIL " test
        if (++failed[topic] <= EXPLAINED_AT_MOST)
            text = text "\n" failure[topic, test] "\n"
    }
    summary[topic] = test_count[topic] - failed[topic] " of " test_count[topic] " tests passed"
    if (topic in sanitizer_of)
        summary[topic] = failed[topic] + 0 " of " test_count[topic] " tests showed a fault"
    if (test_count[topic] == 0)
        summary[topic] = "no test ran"
    output[topic] = summary[topic] "\n" text
}

function award(topic, share) {
    score[topic] = int(points[topic] * share * 100 + 0.5) / 100
    earned += score[topic]
}

END {
    if (test_count[UNLISTED] > 0)
        topics[++topic_count] = UNLISTED
    if (unlisted != "")
        remarks = remarks "The rubric has no points for these suites, so they only set the ceiling:" unlisted ".\n"
    if (run != "" && problem == "" && ENVIRON["TEST_HIDDEN"] != "" && !hidden_ran)
        reject("no hidden test counts in step " step ". Check their FROM, and the points of their topic")
    if (stray_output)
        remarks = remarks "The server prints more than its one line on stdout. Use the log for debugging.\n"
    for (t = 1; t <= topic_count; t++) {
        explain(topics[t])
        if (topics[t] in sanitizer_of || run == "" || problem != "")
            continue
        if (test_count[topics[t]] == 0)
            reject("the topic " topics[t] " has points in step " step ", but none of its tests ran")
        award(topics[t], 1 - failed[topics[t]] / test_count[topics[t]])
        tested += points[topics[t]]
    }
    # Code that does nothing has no leak and no race, so those points follow the rest.
    share = tested > 0 ? earned / tested : 0
    for (t = 1; t <= topic_count; t++)
        if (topics[t] in sanitizer_of)
            award(topics[t], failed[topics[t]] ? 0 : share)
    ceiling = ceiling_percent == "" ? possible : possible * ceiling_percent / 100
    total = earned < ceiling ? earned : ceiling
}
