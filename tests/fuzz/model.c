/* A model's files, and a text for it. An input has a line for each of config.json, the header of
 * model.safetensors and tokenizer.json, and then the text. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "encoder/model/bert.h"
#include "support/fuzz.h"

static const char *const names[] = {"config.json", "model.safetensors", "tokenizer.json"};
static char folder[] = "/tmp/mempin-fuzz-XXXXXX";

static const char *path_of(const char *name)
{
    static char path[64];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static void remove_folder(void)
{
    for (size_t i = 0; i < MP_COUNT(names); i++)
        unlink(path_of(names[i]));
    rmdir(folder);
}

static void write_file(const char *name, const mp_buf *text, bool has_weights)
{
    static float weights[4096];
    uint64_t size = text->size;
    for (size_t i = 0; !weights[0] && i < MP_COUNT(weights); i++)
        weights[MP_COUNT(weights) - 1 - i] = (float)(i * 7919 % 101) / 100 - 0.505F;
    unlink(path_of(name)); /* Some file systems sync a file that is written over. */
    FILE *file = fopen(path_of(name), "wb");
    fuzz_require(file, "%s cannot be written", name);
    fwrite(&size, sizeof size, has_weights, file);
    fwrite(mp_buf_text(text), 1, text->size, file);
    fwrite(weights, sizeof weights, has_weights, file);
    fclose(file);
}

static bool run(mp_bert *model, fuzz_input text, mp_error *err)
{
    mp_buf room = {0};
    mp_forward pass = {0};
    bool ok = mp_bert_open(model, folder, err);
    for (size_t part = 0; ok && part < mp_bert_part_count(model); part++)
        ok = mp_bert_load_part(model, folder, part, &room, err);
    ok = ok && mp_forward_begin(&pass, model, text.at, text.size, err);
    fuzz_require(!ok || (pass.tokens >= 2 && pass.tokens <= model->most_tokens), "%zu tokens",
                 pass.tokens);
    while (ok && pass.depth < model->depth)
        mp_forward_layer(&pass);
    ok = ok && mp_forward_pool(&pass, err);
    mp_forward_free(&pass);
    mp_buf_free(&room);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static bool has_folder;
    fuzz_require(has_folder || (mkdtemp(folder) && atexit(remove_folder) == 0), "no folder");
    has_folder = true;
    fuzz_input input = {(const char *)data, size};
    mp_bert model = {.kernels = mp_kernels_here(0)};
    mp_error err = {0};
    for (size_t i = 0; i < MP_COUNT(names); i++) {
        mp_buf line = {0};
        fuzz_take(&input, "\n", &line);
        write_file(names[i], &line, i == 1);
        mp_buf_free(&line);
    }
    fuzz_require(run(&model, input, &err) || (err.code && *err.message), "a failure with no error");
    mp_bert_free(&model);
    return 0;
}
