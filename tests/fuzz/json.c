/* Our JSON reader and writer, with jansson's own as the oracle. */
#include "support/fuzz.h"
#include "json/text.h"

enum { DEEPEST = 1000 };

static void check_written(const json_t *value)
{
    mp_buf text = {0};
    mp_json_dump(&text, value);
    json_t *again =
        json_loadb(mp_buf_text(&text), text.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    fuzz_require(!text.failed && json_equal(value, again), "%s is not what was written",
                 mp_buf_text(&text));
    fuzz_require(mp_json_size(value) == text.size, "%s has another size", text.data);
    json_decref(again);
    mp_buf_free(&text);
}

static void check_read(const char *text, size_t size, bool is_strict)
{
    mp_json_reading reading = {
        .max_depth = DEEPEST, .refuses_nul = is_strict, .refuses_repeated_keys = is_strict};
    size_t flags = JSON_DECODE_ANY | (is_strict ? JSON_REJECT_DUPLICATES : JSON_ALLOW_NUL);
    json_t *ours = mp_json_read(text, size, &reading);
    /* No JSON holds a bare NUL, but jansson overlooks one after a number or a word. */
    json_t *theirs = memchr(text, 0, size) ? NULL : json_loadb(text, size, flags, NULL);
    fuzz_require(!ours == (reading.fault != MP_JSON_SOUND) && reading.position <= size,
                 "the fault or its position is wrong");
    if (reading.is_mended)
        fuzz_require(!theirs, "sound text was mended");
    else if (reading.fault != MP_JSON_TOO_DEEP)
        fuzz_require(ours ? json_equal(ours, theirs) : !theirs, "jansson reads it otherwise");
    if (ours && !is_strict)
        check_written(ours);
    json_decref(ours);
    json_decref(theirs);
}

/* The bytes themselves, as a string and as a number. */
static void check_raw(const char *bytes, size_t size)
{
    double number = 0;
    memcpy(&number, bytes, size < sizeof number ? size : sizeof number);
    json_t *real = json_real(number);
    json_t *valid = json_stringn(bytes, size);
    json_t *unchecked = json_stringn_nocheck(bytes, size);
    mp_buf text = {0};
    mp_json_dump(&text, unchecked);
    fuzz_require(text.failed == !valid, "the writer and jansson differ on what is UTF-8");
    if (valid)
        check_written(valid);
    if (real)
        check_written(real);
    mp_buf_free(&text);
    json_decref(unchecked);
    json_decref(valid);
    json_decref(real);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_read((const char *)data, size, false);
    check_read((const char *)data, size, true);
    check_raw((const char *)data, size);
    return 0;
}
