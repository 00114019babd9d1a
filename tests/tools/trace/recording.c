#include "recording.h"

#include <errno.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

struct recording *trace;

bool trace_is_full(void) {
    return trace->count >= TRACE_EVENTS;
}

void trace_line(const char *format, ...) {
    if (atomic_fetch_add(&trace->count, 1) >= TRACE_EVENTS)
        return;
    int error = errno;
    char line[TRACE_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    size_t size = strlen(line);
    line[size++] = '\n';
    memcpy(trace->text + atomic_fetch_add(&trace->length, size), line, size);
    errno = error;
}

/* The length of the printable character that the bytes begin with, or 0. */
static size_t printable(const char *bytes, size_t size) {
    static locale_t utf8;
    if (utf8 == NULL)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    wchar_t character = 0;
    size_t length = mbrtowc(&character, bytes, size, &(mbstate_t){0});
    bool ok = length <= size && iswprint((wint_t)character);
    uselocale(before);
    return ok ? length : 0;
}

struct trace_quote trace_quote(const char *bytes, size_t size) {
    static const char special[] = "\n\r\t\"\\", letters[] = "nrt\"\\";
    struct trace_quote quote = {"\""};
    char *end = quote.text + 1;
    size = size < TRACE_QUOTED ? size : TRACE_QUOTED;
    for (size_t i = 0, length; i<size; i += length> 0 ? length : 1) {
        const char *found = memchr(special, bytes[i], sizeof special - 1);
        length = printable(bytes + i, size - i);
        if (found != NULL)
            end += sprintf(end, "\\%c", letters[found - special]);
        else if (length > 0)
            end = mempcpy(end, bytes + i, length);
        else
            end += sprintf(end, "\\x%02x", (unsigned char)bytes[i]);
    }
    *end = '"';
    return quote;
}
