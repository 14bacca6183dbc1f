/* Vectors of one signed byte a dimension. Only their direction counts, so they keep no scale. */
#ifndef MP_VECTOR_H
#define MP_VECTOR_H

#include "base/constants.gen.h"
#include "base/json.h"

/* Fills one byte for each of `numbers`. False unless all are numbers, and one is not zero. */
bool mp_vector_quantize(const json_t *numbers, int8_t *vector);

/* The same for finite numbers that are not all zero. */
void mp_vector_from_floats(const float *numbers, size_t dimensions, int8_t *vector);

/* From 0 to 1. The two are as mp_dot's. */
float mp_cosine(const int8_t *query, const int8_t *stored, size_t dimensions);

/* Whether one model could have given both for one text. `fresh` is as mp_dot's `query`. */
bool mp_vectors_agree(const int8_t *fresh, const int8_t *stored, size_t dimensions);

/* `stored` may hold any bytes. `query` holds no -128, like all that is quantized here. No sum of
 * MP_MAX_DIMENSIONS products overflows 32 bits. */
typedef int32_t mp_dot(const int8_t *query, const int8_t *stored, size_t dimensions);

mp_dot mp_dot_portable;

/* The quickest that this processor runs. All give the same integers. */
mp_dot *mp_dot_fastest(void);

#endif
