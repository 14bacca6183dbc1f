/* model.safetensors: a JSON header that says where each tensor is, and then their numbers. */
#ifndef MP_SAFETENSORS_H
#define MP_SAFETENSORS_H

#include "encoder/files/model_file.h"

/* Starts as {0}. */
typedef struct {
    mp_model_file file;
    int64_t start; /* Of the numbers. */
    json_t *header;
} mp_safetensors;

typedef struct {
    enum { MP_F32, MP_F16, MP_BF16 } type;
    int64_t offset;
    size_t rows;
    size_t columns;
} mp_tensor;

bool mp_safetensors_open(mp_safetensors *tensors, const char *folder, mp_error *err);
bool mp_safetensors_has(const mp_safetensors *tensors, const char *name);

/* Fails unless it has this many columns and lies inside the file. A vector is one row. */
bool mp_tensor_find(const mp_safetensors *tensors, const char *name, size_t columns,
                    mp_tensor *tensor, mp_error *err);

/* Any thread may call it. */
bool mp_tensor_read(const mp_safetensors *tensors, const mp_tensor *tensor, size_t first_row,
                    size_t rows, float *out, mp_error *err);

void mp_safetensors_close(mp_safetensors *tensors);

#endif
