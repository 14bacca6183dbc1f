/* The arithmetic of a transformer, once for each kind of processor. */
#ifndef MP_KERNELS_H
#define MP_KERNELS_H

#include <stddef.h>
#include <stdint.h>

enum {
    MP_PANEL = 16, /* Outputs whose weights lie together. */
    MP_STRIP = 48, /* The most rows in one projection. They stay in the cache from step to step. */
    MP_ALIGNMENT = 32 /* A layer's sizes are multiples of this. */
};

/* A linear layer with 8-bit weights. A panel holds, for each pair of inputs in turn, that pair's
 * two weights for each of its outputs. */
typedef struct {
    size_t inputs;
    size_t outputs;
    int8_t *panels;
    float *balance; /* By input: what its weights were divided by, and so its activations are
                       multiplied by. */
    float *scales;  /* By output. */
    float *biases;
    int32_t *crosses; /* mp_cross() of each output's weights. */
} mp_linear;

/* Rows of 16-bit activations. With 8 bits, vectors would drift from the model's own. */
typedef struct {
    const int16_t *values;
    const float *scales; /* By row. */
    size_t count;
} mp_activations;

typedef struct {
    const float *values;
    size_t stride; /* From one row to the next. */
} mp_matrix;

/* Every `size` is a multiple of MP_ALIGNMENT. */
typedef struct {
    const char *name;

    /* Raises each of `peaks` to the magnitude of its value in `row`. */
    void (*note_peaks)(const float *row, size_t size, float *peaks);

    /* Scales the largest product of `in` and `factors` to `range`, and gives what a unit stands
     * for. */
    float (*quantize)(const float *in, const float *factors, size_t size, float range,
                      int16_t *out);

    /* Fills a row of `outputs` for each row of `in`. The integer sums are exact. */
    void (*project)(const mp_linear *layer, mp_activations in, float *out);

    /* out = a b, where a is `rows` by `inner`, and b is `inner` by `size`. */
    void (*multiply)(mp_matrix a, mp_matrix b, size_t rows, size_t inner, size_t size, float *out,
                     size_t stride);

    /* Of the first `used` of them, times `factor`. */
    void (*softmax)(float *row, size_t used, size_t size, float factor);
    void (*gelu)(float *values, size_t size);

    /* row = LayerNorm(row + added). `norm` has its gains and then its biases. */
    void (*add_and_normalize)(float *row, const float *added, size_t size, const float *norm,
                              float epsilon);
} mp_kernels;

/* Those that this processor runs: the fastest at place 0, plain C last, and then NULL. */
const mp_kernels *mp_kernels_here(size_t place);

extern const mp_kernels mp_plain_kernels, mp_avx2_kernels, mp_avx_vnni_kernels,
    mp_avx512_vnni_kernels, mp_neon_kernels;

/* The inner product of a row's two halves, modulo 2^32. See avx2.c. */
static inline int32_t mp_cross(const int16_t *row, size_t size)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < size / 2; i++)
        sum += (uint32_t)(row[i] * row[size / 2 + i]);
    return (int32_t)sum;
}

/* The highest activation whose products over so many inputs still fit 32 bits, and whose sum with a
 * weight fits 16. */
static inline float mp_activation_range(size_t inputs)
{
    size_t most = INT32_MAX / INT8_MAX / inputs;
    size_t highest = INT16_MAX - INT8_MAX;
    return (float)((most < highest ? most : highest) - 1);
}

#endif
