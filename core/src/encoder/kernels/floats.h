/* The kernels on floats, in the compiler's own vectors. A file defines LANES and TARGET, includes
 * this, and so has them in its processor's instructions. It may name one for LARGER. */
#include <math.h>

#include "encoder/kernels/kernels.h"

#define INLINE static inline __attribute__((always_inline)) TARGET

typedef float floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t ints __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef uint32_t bits __attribute__((vector_size(4 * LANES)));
typedef int16_t shorts __attribute__((vector_size(2 * LANES), aligned(2), may_alias));
#define AT(pointer) (*(floats *)(pointer))

/* Adding this rounds a float, and leaves the integer in its low bits. */
#define ROUNDER 0x1.8p23F

INLINE floats all(float value)
{
    return value - (floats){0};
}

#ifndef LARGER
#define LARGER(a, b) (floats)((((a) > (b)) & (ints)(a)) | (~((a) > (b)) & (ints)(b)))
#endif

INLINE floats larger(floats a, floats b)
{
    return LARGER(a, b);
}

INLINE float sum_of(floats lanes)
{
    float sum = 0;
    for (int i = 0; i < LANES; i++)
        sum += lanes[i];
    return sum;
}

INLINE float largest_of(floats lanes)
{
    float most = lanes[0];
    for (int i = 1; i < LANES; i++)
        most = lanes[i] > most ? lanes[i] : most;
    return most;
}

/* For x up to 126. It stops short of the subnormal numbers, on which processors are slow. */
INLINE floats two_to_the(floats x)
{
    x = larger(x, all(-80));
    floats rounded = x + ROUNDER;
    floats rest = x - (rounded - ROUNDER);
    floats power =
        (((rest * 0.00967604F + 0.05592204F) * rest + 0.24022107F) * rest + 0.69312103F) * rest + 1;
    return (floats)((bits)power + ((bits)rounded << 23));
}

INLINE floats magnitude(floats x)
{
    return (floats)((ints)x & INT32_MAX);
}

static TARGET void note_peaks(const float *row, size_t size, float *peaks)
{
    for (size_t i = 0; i < size; i += LANES)
        AT(peaks + i) = larger(AT(peaks + i), magnitude(AT(row + i)));
}

static TARGET float quantize(const float *in, const float *factors, size_t size, float range,
                             int16_t *out)
{
    floats even = all(1e-20F);
    floats odd = even;
    for (size_t i = 0; i < size; i += 2 * (size_t)LANES) {
        even = larger(even, magnitude(AT(in + i) * AT(factors + i)));
        odd = larger(odd, magnitude(AT(in + i + LANES) * AT(factors + i + LANES)));
    }
    float most = largest_of(larger(even, odd));
    float scale = range / most;
    for (size_t i = 0; i < size; i += LANES)
        *(shorts *)(out + i) =
            __builtin_convertvector((ints)(AT(in + i) * AT(factors + i) * scale + ROUNDER), shorts);
    return most / range;
}

/* Four rows by two vectors stay in registers. Past the last row, that one is done again. */
static TARGET void multiply(mp_matrix a, mp_matrix b, size_t rows, size_t inner, size_t size,
                            float *out, size_t stride)
{
    enum { ROWS = 4 };
    for (size_t first = 0; first < rows; first += ROWS) {
        size_t row[ROWS];
        for (size_t r = 0; r < ROWS; r++)
            row[r] = first + r < rows ? first + r : rows - 1;
        for (size_t column = 0; column < size; column += 2 * (size_t)LANES) {
            floats sums[ROWS][2] = {0};
            const float *from = b.values + column;
            for (size_t k = 0; k < inner; k++, from += b.stride) {
#pragma GCC unroll 4
                for (size_t r = 0; r < ROWS; r++) {
                    sums[r][0] += AT(from) * a.values[row[r] * a.stride + k];
                    sums[r][1] += AT(from + LANES) * a.values[row[r] * a.stride + k];
                }
            }
#pragma GCC unroll 4
            for (size_t r = 0; r < ROWS; r++) {
                AT(out + row[r] * stride + column) = sums[r][0];
                AT(out + row[r] * stride + column + LANES) = sums[r][1];
            }
        }
    }
}

static TARGET void softmax(float *row, size_t used, size_t size, float factor)
{
    for (size_t i = used; i < size; i++)
        row[i] = -1e30F;
    floats high = AT(row);
    for (size_t i = LANES; i < size; i += LANES)
        high = larger(high, AT(row + i));
    float most = largest_of(high);
    floats sums = {0};
    for (size_t i = 0; i < size; i += LANES)
        sums += AT(row + i) = two_to_the((AT(row + i) - most) * (factor * (float)M_LOG2E));
    float share = 1 / sum_of(sums);
    for (size_t i = 0; i < size; i += LANES)
        AT(row + i) *= share;
}

/* The normal distribution's integral is within 0.0001 of a logistic curve over this polynomial. */
static TARGET void gelu(float *values, size_t size)
{
    for (size_t i = 0; i < size; i += LANES) {
        floats x = AT(values + i);
        floats held = -larger(-larger(x, all(-7)), all(-7));
        floats square = held * held;
        floats logit = held * ((square * -0.0007030335F + 0.0740112921F) * square + 1.5950157686F);
        AT(values + i) = x / (1 + two_to_the(logit * -(float)M_LOG2E));
    }
}

static TARGET void add_and_normalize(float *row, const float *added, size_t size, const float *norm,
                                     float epsilon)
{
    floats sums = {0};
    floats squares = {0};
    for (size_t i = 0; i < size; i += LANES)
        sums += AT(row + i) += AT(added + i);
    float mean = sum_of(sums) / (float)size;
    for (size_t i = 0; i < size; i += LANES)
        squares += (AT(row + i) - mean) * (AT(row + i) - mean);
    float scale = 1 / sqrtf(sum_of(squares) / (float)size + epsilon);
    for (size_t i = 0; i < size; i += LANES)
        AT(row + i) = (AT(row + i) - mean) * scale * AT(norm + i) + AT(norm + size + i);
}

/* A short text spends more time waiting for weights than multiplying them. */
INLINE void fetch_ahead(const mp_linear *layer, size_t output, size_t offset)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the end, which is harmless. */
    __builtin_prefetch((const void *)((uintptr_t)layer->panels + output * layer->inputs + offset),
                       0, 2);
}

/* Turns one vector of a row's integer sums into outputs. */
INLINE void finish(const mp_linear *layer, size_t output, ints sums, float row_scale, float *row)
{
    AT(row + output) =
        __builtin_convertvector(sums, floats) * row_scale * AT(layer->scales + output) +
        AT(layer->biases + output);
}

#define KERNELS(name)                                                                              \
    {                                                                                              \
        name, note_peaks, quantize, project, multiply, softmax, gelu, add_and_normalize            \
    }
