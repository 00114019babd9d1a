# Prints what score.awk has worked out, in the format that -v format=NAME names. All text is
# printable by now, so there is little to escape.

# What the topics alone do not say.
function verdict(    text) {
    if (ceiling_percent != "")
        text = sprintf("The score is at most %g (%s).\n", ceiling, ceiling_reason)
    return text remarks "Graded by the tests of edition " edition ".\n"
}

# Only the instructor sees the table, so it alone has the reports of hidden tests.
function print_table(    t) {
    printf "%s%s", problem, secrets
    for (t = 1; t <= topic_count; t++)
        printf "%-14s %6.2f of %3g   %s\n", topics[t], score[topics[t]], points[topics[t]],
            summary[topics[t]]
    printf "%-14s %6.2f of %3g\n%s", "total", total, possible, verdict()
}

function print_sanitizers(    t) {
    for (t = 1; t <= topic_count; t++)
        if (topics[t] in sanitizer_of)
            print sanitizer_of[topics[t]]
}

function json(text) {
    gsub(/\\/, "&&", text)
    gsub(/"/, "\\\"", text)
    gsub(/\n/, "\\n", text)
    gsub(/\t/, " ", text)
    return "\"" text "\""
}

function json_test(name, got, most, passed, text) {
    return sprintf("  {\"name\": %s, \"score\": %.2f, \"max_score\": %g, \"status\": \"%s\",\n" \
        "   \"visibility\": \"%s\", \"output_format\": \"text\", \"output\": ", json(name), got, most,
        passed ? "passed" : "failed", name in has_hidden ? "after_published" : "visible") json(text) "}"
}

function print_json(    t, topic) {
    printf "{\"score\": %.2f, \"extra_data\": {\"edition\": %d, \"ceiling\": %g},\n", total, edition, ceiling
    print " \"stdout_visibility\": \"hidden\", \"output_format\": \"text\", \"output\": " json(verdict()) ", \"tests\": ["
    if (problem != "")
        print json_test("build", 0, 0, 0, problem) ","
    for (t = 1; t <= topic_count; t++) {
        topic = topics[t]
        print json_test(topic, score[topic], points[topic], !failed[topic] && score[topic] == points[topic],
            output[topic]) (t < topic_count ? "," : "")
    }
    print "]}"
}

function xml(text) {
    gsub(/&/, "\\&amp;", text)
    gsub(/</, "\\&lt;", text)
    gsub(/>/, "\\&gt;", text)
    gsub(/"/, "\\&quot;", text)
    return text
}

function print_xml_suite(topic,    i, test) {
    printf " <testsuite name=\"%s\" tests=\"%d\" failures=\"%d\" errors=\"0\">\n", xml(topic),
        test_count[topic], failed[topic]
    for (i = 1; i <= test_count[topic]; i++) {
        test = tests[topic, i]
        printf "  <testcase classname=\"%s\" name=\"%s\">", xml(topic), xml(test)
        if (failure[topic, test] != "")
            printf "<failure>%s</failure>", xml(failure[topic, test])
        print "</testcase>"
    }
    print " </testsuite>"
}

function print_xml(    t) {
    print "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"oneloop edition " edition "\">"
    if (problem != "") {
        tests["build", 1] = failed_check
        failure["build", failed_check] = problem
        test_count["build"] = failed["build"] = 1
        print_xml_suite("build")
    }
    for (t = 1; t <= topic_count; t++)
        print_xml_suite(topics[t])
    print "</testsuites>"
}

function csv(text) {
    sub(/\n$/, "", text)
    gsub(/\n/, " ", text)
    gsub(/"/, "\"\"", text)
    return "\"" text "\""
}

# A heading and a row of the class's table, without the student's name. A remark begins with a word
# of ours, so no spreadsheet takes it for a formula.
function print_csv(    t, heading, row) {
    for (t = 1; t <= topic_count && topics[t] != UNLISTED; t++) {
        heading = heading "," csv(topics[t])
        row = row sprintf(",%.2f", score[topics[t]])
    }
    print "score,max_score,note" heading ",ceiling,edition,remarks"
    printf "%.2f,%g,%s%s,%g,%d,", total, possible, problem == "" ? "" : "failed " failed_check, row,
        ceiling, edition
    print csv(remarks)
}

END {
    if (format == "names") printf "%s", names
    if (format == "table") print_table()
    if (format == "sanitizers") print_sanitizers()
    if (format == "json") print_json()
    if (format == "xml") print_xml()
    if (format == "csv") print_csv()
}
