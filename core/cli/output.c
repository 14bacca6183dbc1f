#include "cli/output.h"

#include <errno.h>
#include <float.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utf8proc.h>

#include "cli/signals.h"

/* C0, DEL, C1, the line and paragraph separators, and the marks that set the text's direction. */
static bool drives_terminal(int32_t c)
{
    return c < 0x20 || (c >= 0x7f && c <= 0x9f) || c == 0x61c || c == 0x200e || c == 0x200f ||
           (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

/* The escapes are JSON's, for people too. `also` lists the printable characters that get one. */
static void print_escaped(FILE *out, const char *text, size_t size, const char *also)
{
    const char *end = text + size;
    const char *plain = text;
    while (text < end) {
        int32_t c = (unsigned char)*text;
        utf8proc_ssize_t step = 1;
        if (c >= 0x80)
            step = utf8proc_iterate((const uint8_t *)text, end - text, &c);
        if (step > 0 && !drives_terminal(c) && (c >= 0x80 || !strchr(also, c))) {
            text += step;
            continue;
        }
        fwrite(plain, 1, (size_t)(text - plain), out);
        if (c == '\n' || c == '\r' || c == '\t')
            fputs(c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t", out);
        else if (c == '"' || c == '\\')
            fprintf(out, "\\%c", c);
        else
            fprintf(out, "\\u%04x", step > 0 ? (unsigned)c : 0xfffdU);
        plain = text += step > 0 ? step : 1;
    }
    fwrite(plain, 1, (size_t)(end - plain), out);
}

void print_inline(FILE *out, const char *text)
{
    if (text)
        print_escaped(out, text, strlen(text), "");
}

void print_field(const char *before, const char *text, const char *after)
{
    if (!text)
        return;
    fputs(before, stdout);
    print_inline(stdout, text);
    fputs(after, stdout);
}

void print_time(const char *before, const char *time, const char *after)
{
    char minute[sizeof "2026-01-31 23:59 +05:30"];
    const char *offset = time && strlen(time) > 16 ? strpbrk(time + 16, "Z+-") : NULL;
    if (offset)
        snprintf(minute, sizeof minute, "%.10s %.5s %.6s", time, time + 11,
                 *offset == 'Z' ? "UTC" : offset);
    print_field(before, offset ? minute : time, after);
}

void print_each(const json_t *result, const char *key, void (*print)(const json_t *item),
                const char *if_empty)
{
    const json_t *items = json_object_get(result, key);
    if (json_array_size(items) == 0)
        puts(if_empty);
    for (size_t i = 0; i < json_array_size(items); i++)
        print(json_array_get(items, i));
}

void print_concepts(const json_t *item, const char *indent)
{
    const json_t *concepts = json_object_get(item, "concepts");
    size_t count = json_array_size(concepts);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? " " : indent, stdout);
        print_field("#", json_string_value(json_array_get(concepts, i)), i + 1 < count ? "" : "\n");
    }
}

void print_lines(FILE *out, const char *text, const char *indent)
{
    while (text && *text) {
        size_t size = strcspn(text, "\n\t");
        bool crlf = size > 0 && text[size] == '\n' && text[size - 1] == '\r';
        print_escaped(out, text, size - crlf, "");
        text += size;
        if (*text == '\t')
            fputc(*text++, out);
        else if (*text == '\n' && *++text)
            fprintf(out, "\n%s", indent);
    }
    fputc('\n', out);
}

static void print_json_string(FILE *out, const char *text, size_t size)
{
    fputc('"', out);
    print_escaped(out, text, size, "\"\\");
    fputc('"', out);
}

/* The fewest digits that read back as the same number, and still as a real. */
static void print_json_real(FILE *out, double value)
{
    char text[32];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    fprintf(out, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

/* jansson's own writer leaves DEL and C1 raw, and prints 0.1 as 0.10000000000000001. */
void print_json(FILE *out, json_t *value)
{
    const char *separator = "";
    const char *key = NULL;
    json_t *member = NULL;
    size_t index = 0;
    if (json_is_object(value)) {
        fputc('{', out);
        json_object_foreach (value, key, member) {
            fputs(separator, out);
            print_json_string(out, key, strlen(key));
            fputc(':', out);
            print_json(out, member);
            separator = ",";
        }
        fputc('}', out);
    } else if (json_is_array(value)) {
        fputc('[', out);
        json_array_foreach (value, index, member) {
            fputs(index ? "," : "", out);
            print_json(out, member);
        }
        fputc(']', out);
    } else if (json_is_string(value)) {
        print_json_string(out, json_string_value(value), json_string_length(value));
    } else if (json_is_real(value)) {
        print_json_real(out, json_real_value(value));
    } else if (json_is_integer(value)) {
        fprintf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    } else {
        fputs(json_is_true(value) ? "true" : json_is_false(value) ? "false" : "null", out);
    }
}

void print_json_line(json_t *value)
{
    print_json(stdout, value);
    putchar('\n');
}

void print_value(const json_t *value)
{
    if (json_is_string(value))
        print_inline(stdout, json_string_value(value));
    else
        print_json(stdout, (json_t *)value);
}

void print_count(long long count, const char *one, const char *many)
{
    printf("%lld %s", count, count == 1 ? one : many);
}

void print_count_line(const char *before, long long count, const char *one, const char *many)
{
    fputs(before, stdout);
    print_count(count, one, many);
    puts(".");
}

static bool fail_to_write(cli_run *run)
{
    /* The reader, such as `head`, has all that it wants. */
    if (signals_pending() == SIGPIPE)
        return fail_quietly(run);
    return fail(run, "output_failed", "cannot write to standard output, so it is incomplete: %s",
                strerror(errno));
}

bool flush_output(cli_run *run)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) || fail_to_write(run);
}

bool sync_output(cli_run *run)
{
    struct stat file;
    if (!flush_output(run))
        return false;
    if (fstat(STDOUT_FILENO, &file) != 0 || !S_ISREG(file.st_mode))
        return true;
    return fsync(STDOUT_FILENO) == 0 || errno == EINVAL || fail_to_write(run);
}
