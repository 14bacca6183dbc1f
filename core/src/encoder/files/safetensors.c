#include "encoder/files/safetensors.h"

#include <stdlib.h>
#include <string.h>

#include "base/bytes.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "the numbers are used as they are stored");

#define NAME "model.safetensors"

bool mp_safetensors_open(mp_safetensors *tensors, const char *folder, mp_error *err)
{
    enum { LARGEST_HEADER = 1 << 20 };
    uint8_t length[8];
    if (!mp_model_file_open(&tensors->file, folder, NAME, false, err) ||
        !mp_model_file_read(&tensors->file, 0, length, sizeof length, err))
        return false;
    uint64_t size = mp_little_endian(length);
    if (!size || size > LARGEST_HEADER)
        return mp_fail_as_damaged(NAME, "is no safetensors file, and may be a pointer of Git LFS",
                                  err);
    char *text = malloc((size_t)size);
    mp_json_reading reading = {.max_depth = MP_JSON_MAX_DEPTH, .fault = MP_JSON_NO_MEMORY};
    bool ok = !text || mp_model_file_read(&tensors->file, sizeof length, text, (size_t)size, err);
    if (ok && text)
        tensors->header = mp_json_read(text, (size_t)size, &reading);
    free(text);
    tensors->start = (int64_t)(sizeof length + size);
    return ok && (tensors->header ||
                  (reading.fault == MP_JSON_NO_MEMORY
                       ? mp_no_memory(err)
                       : mp_fail_as_damaged(NAME, "has a header that is not JSON", err)));
}

bool mp_safetensors_has(const mp_safetensors *tensors, const char *name)
{
    return json_object_get(tensors->header, name) != NULL;
}

static size_t size_of_number(const mp_tensor *tensor)
{
    return tensor->type == MP_F32 ? 4 : 2;
}

static bool fail_for(const char *name, const char *problem, mp_error *err)
{
    mp_fail_as_damaged(NAME, problem, err);
    mp_error_prefix(err, "at %s, ", name);
    return false;
}

bool mp_tensor_find(const mp_safetensors *tensors, const char *name, size_t columns,
                    mp_tensor *tensor, mp_error *err)
{
    enum { MOST_ROWS = 1 << 24 };
    const json_t *entry = json_object_get(tensors->header, name);
    const json_t *type = json_object_get(entry, "dtype");
    const json_t *shape = json_object_get(entry, "shape");
    const json_t *offsets = json_object_get(entry, "data_offsets");
    size_t rank = json_array_size(shape);
    json_int_t rows = rank == 2 ? json_integer_value(json_array_get(shape, 0)) : rank == 1;
    json_int_t begin = json_integer_value(json_array_get(offsets, 0));
    json_int_t end = json_integer_value(json_array_get(offsets, 1));
    if (rows < 1 || rows > MOST_ROWS ||
        json_integer_value(json_array_get(shape, rank - 1)) != (json_int_t)columns)
        return fail_for(name, "lacks a tensor of the shape that config.json calls for", err);
    if (!mp_json_is(type, "F32") && !mp_json_is(type, "F16") && !mp_json_is(type, "BF16"))
        return mp_fail_as_foreign(NAME, "weights in F32, F16 or BF16", err);
    *tensor = (mp_tensor){mp_json_is(type, "F32")   ? MP_F32
                          : mp_json_is(type, "F16") ? MP_F16
                                                    : MP_BF16,
                          .rows = (size_t)rows, .columns = columns};
    if (begin < 0 || end < begin ||
        end - begin != rows * (json_int_t)(columns * size_of_number(tensor)))
        return fail_for(name, "gives a tensor the wrong size", err);
    if (end > tensors->file.size - tensors->start)
        return fail_for(name, "is cut short", err);
    tensor->offset = tensors->start + begin;
    return true;
}

static float widen(const mp_tensor *tensor, uint16_t half)
{
    uint32_t bits = tensor->type == MP_BF16
                        ? (uint32_t)half << 16
                        : (uint32_t)(half & 0x8000) << 16 | (uint32_t)(half & 0x7FFF) << 13;
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return tensor->type == MP_BF16 ? value
                                   : value * 0x1p112F; /* The two exponents' biases differ. */
}

bool mp_tensor_read(const mp_safetensors *tensors, const mp_tensor *tensor, size_t first_row,
                    size_t rows, float *out, mp_error *err)
{
    size_t row_size = tensor->columns * size_of_number(tensor);
    if (first_row > tensor->rows || rows > tensor->rows - first_row)
        return mp_fail_as_damaged(NAME, "has fewer rows than its tokenizer or config.json needs",
                                  err);
    if (!mp_model_file_read(&tensors->file, tensor->offset + (int64_t)(first_row * row_size), out,
                            rows * row_size, err))
        return false;
    /* From the end, so that each half is read before a float lands on it. */
    for (size_t i = tensor->type == MP_F32 ? 0 : rows * tensor->columns; i-- > 0;) {
        uint16_t half = 0;
        memcpy(&half, (const char *)out + i * sizeof half, sizeof half);
        out[i] = widen(tensor, half);
    }
    return true;
}

void mp_safetensors_close(mp_safetensors *tensors)
{
    mp_model_file_close(&tensors->file);
    json_decref(tensors->header);
    tensors->header = NULL;
}
