/* The models that mempin knows by name, each pinned by its revision and its files' hashes. */
#include <string.h>

#include "base/ascii.h"
#include "encoder/hub/hub.h"

#define FILES(...) ((const mp_hub_file[]){__VA_ARGS__, {0}})

/* clang-format off */
static const mp_hub_model models[] = {
    {"local", "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
     FILES({"config.json", 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41", false},
           {"tokenizer.json", 466247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037", false},
           {"model.safetensors", 90868376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db", false}),
     .most_tokens = 256, .floor_for_search = 0.25F, .floor_for_recall = 0.30F},
    {"local-multilingual", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
     "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
     FILES({"config.json", 645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e", false},
           {"tokenizer.json", 9081518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8", false},
           {"model.safetensors", 470641600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b", false}),
     .most_tokens = 128, .floor_for_search = 0.25F, .floor_for_recall = 0.35F},
};

static const mp_hub_model any_other = {
    .files = FILES({.name = "config.json"},
                   {"modules.json", .is_optional = true},
                   {"1_Pooling/config.json", .is_optional = true},
                   {"sentence_bert_config.json", .is_optional = true},
                   {"config_sentence_transformers.json", .is_optional = true},
                   {.name = "tokenizer.json"},
                   {.name = "model.safetensors"}),
    .floor_for_search = 0.25F, .floor_for_recall = 0.30F,
};
/* clang-format on */

const mp_hub_model *mp_hub_model_named(const char *name)
{
    for (const mp_hub_model *model = models; model < models + MP_COUNT(models); model++) {
        if (strcmp(name, model->alias) == 0 || strcmp(name, model->repository) == 0)
            return model;
    }
    return &any_other;
}

/* Its size, or 0. */
static size_t part_at(const char *text)
{
    enum { LONGEST = 96 };
    size_t size = strspn(text, MP_ALPHANUMERIC "-._");
    return *text != '.' && size <= LONGEST ? size : 0;
}

bool mp_hub_is_repository(const char *name)
{
    size_t owner = part_at(name);
    size_t rest = owner && name[owner] == '/' ? part_at(name + owner + 1) : 0;
    return rest && !name[owner + 1 + rest] && !strstr(name, "--");
}
