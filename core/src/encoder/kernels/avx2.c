#ifdef __x86_64__
#include <immintrin.h>

#define LANES 8
#define LARGER _mm256_max_ps
#define TARGET __attribute__((target("avx2,fma")))
#include "encoder/kernels/floats.h"

enum { ROWS = 4 };

INLINE __m256i widen(const int8_t *weights)
{
    return _mm256_cvtepi8_epi16(_mm_loadu_si128((const void *)weights));
}

INLINE __m256i spread(const int16_t *pair)
{
    int32_t both = 0;
    __builtin_memcpy(&both, pair, sizeof both);
    return _mm256_set1_epi32(both);
}

/* Winograd's inner product halves the multiplications, for which a processor has few units:
 *
 *     a w + a' w' = (a + w')(a' + w) - a a' - w w'
 *
 * A prime marks the input that is half a row further on. The last two terms are summed once, for a
 * row and for an output. `rows` is a constant wherever this is used, so the sums stay in registers.
 */
INLINE void tile(const mp_linear *layer, size_t output, mp_activations in, size_t first,
                 const size_t rows, const int32_t *crosses, float *out)
{
    size_t half = layer->inputs / 2;
    const int8_t *panel = layer->panels + output * layer->inputs;
    const int16_t *values = in.values + first * layer->inputs;
    __m256i sums[ROWS][2] = {0};
    for (size_t k = 0; k < half; k += 2) {
        const int8_t *near = panel + k * MP_PANEL;
        fetch_ahead(layer, output + MP_PANEL, 2 * k * MP_PANEL);
        const int8_t *far = near + half * MP_PANEL;
        __m256i w[2][2] = {{widen(near), widen(far)},
                           {widen(near + MP_PANEL), widen(far + MP_PANEL)}};
#pragma GCC unroll 4
        for (size_t r = 0; r < rows; r++) {
            __m256i a[2] = {spread(values + 2 * r * half + k),
                            spread(values + (2 * r + 1) * half + k)};
#pragma GCC unroll 2
            for (size_t v = 0; v < 2; v++) {
                __m256i sum = _mm256_add_epi32(sums[r][v],
                                               _mm256_madd_epi16(_mm256_add_epi16(a[0], w[v][1]),
                                                                 _mm256_add_epi16(a[1], w[v][0])));
                __asm__ volatile(
                    ""
                    : "+x"(sum)); /* Or GCC reorders these, and runs out of registers. */
                sums[r][v] = sum;
            }
        }
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < 2 * rows; i++) {
        size_t row = first + i / 2;
        size_t at = output + i % 2 * LANES;
        bits exact = (bits)sums[i / 2][i % 2] - (uint32_t)crosses[row] -
                     (bits) * (ints *)(layer->crosses + at);
        finish(layer, at, (ints)exact, in.scales[row], out + row * layer->outputs);
    }
}

static TARGET void project(const mp_linear *layer, mp_activations in, float *out)
{
    int32_t crosses[MP_STRIP];
    for (size_t row = 0; row < in.count; row++)
        crosses[row] = mp_cross(in.values + row * layer->inputs, layer->inputs);
    for (size_t output = 0; output < layer->outputs; output += MP_PANEL) {
        size_t row = 0;
        for (; row + ROWS <= in.count; row += ROWS)
            tile(layer, output, in, row, ROWS, crosses, out);
        if (in.count & 2)
            tile(layer, output, in, row, 2, crosses, out);
        if (in.count & 1)
            tile(layer, output, in, in.count - 1, 1, crosses, out);
    }
}

const mp_kernels mp_avx2_kernels = KERNELS("AVX2");
#else
typedef int mp_no_avx2; /* C allows no empty file. */
#endif
