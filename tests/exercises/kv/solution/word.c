#include "word.h"

bool word_is(struct word word, const char *name) {
    size_t i = 0;
    for (; i < word.size && name[i] != '\0'; i++) {
        char byte = word.data[i];
        if ((byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte) != name[i])
            return false;
    }
    return i == word.size && name[i] == '\0';
}

bool word_to_number(struct word word, int64_t *number) {
    bool negative = word.size > 0 && word.data[0] == '-';
    size_t first = negative ? 1 : 0;
    if (first == word.size || (word.data[first] == '0' && word.size > 1))
        return false;
    int64_t value = 0;
    for (size_t i = first; i < word.size; i++) {
        int digit = word.data[i] - '0';
        if (digit < 0 || digit > 9)
            return false;
        if (__builtin_mul_overflow(value, 10, &value))
            return false;
        if (__builtin_add_overflow(value, negative ? -digit : digit, &value))
            return false;
    }
    *number = value;
    return true;
}

/* Nearly every reply has a number in it, and snprintf would cost more than finding the key. */
struct word word_from_number(int64_t number, struct digits *digits) {
    size_t start = sizeof digits->text;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do {
        digits->text[--start] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (number < 0)
        digits->text[--start] = '-';
    return (struct word){digits->text + start, sizeof digits->text - start};
}
