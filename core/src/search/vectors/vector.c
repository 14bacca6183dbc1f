#include "search/vectors/vector.h"

#include <math.h>

#ifdef __x86_64__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

bool mp_vector_quantize(const json_t *numbers, int8_t *vector)
{
    double largest = 0;
    for (size_t i = 0; i < json_array_size(numbers); i++) {
        const json_t *number = json_array_get(numbers, i);
        if (!json_is_number(number))
            return false; /* And one that is, is finite: JSON has no others. */
        largest = fmax(largest, fabs(json_number_value(number)));
    }
    for (size_t i = 0; largest > 0 && i < json_array_size(numbers); i++)
        vector[i] = (int8_t)lround(json_number_value(json_array_get(numbers, i)) / largest * 127);
    return largest > 0;
}

void mp_vector_from_floats(const float *numbers, size_t dimensions, int8_t *vector)
{
    float largest = 0;
    for (size_t i = 0; i < dimensions; i++)
        largest = fmaxf(largest, fabsf(numbers[i]));
    for (size_t i = 0; i < dimensions; i++)
        vector[i] = (int8_t)lroundf(numbers[i] / largest * INT8_MAX);
}

float mp_cosine(const int8_t *query, const int8_t *stored, size_t dimensions)
{
    mp_dot *dot = mp_dot_fastest();
    float squares = (float)dot(query, query, dimensions) * (float)dot(stored, stored, dimensions);
    return fminf(fmaxf((float)dot(query, stored, dimensions), 0) / sqrtf(fmaxf(squares, 1)), 1);
}

int32_t mp_dot_portable(const int8_t *query, const int8_t *stored, size_t dimensions)
{
    int32_t sum = 0;
    for (size_t i = 0; i < dimensions; i++)
        sum += query[i] * stored[i];
    return sum;
}

bool mp_vectors_agree(const int8_t *fresh, const int8_t *stored, size_t dimensions)
{
    /* Batching, other hardware and quantized weights keep a model's cosine to itself above this. */
    const double least_cosine = 0.97;
    double fresh_square = mp_dot_portable(fresh, fresh, dimensions);
    double stored_square = mp_dot_portable(stored, stored, dimensions);
    if (fresh_square == 0 || stored_square == 0)
        return fresh_square == stored_square;
    return mp_dot_portable(fresh, stored, dimensions) >=
           least_cosine * sqrt(fresh_square * stored_square);
}

#ifdef __x86_64__

/* AVX2 multiplies unsigned bytes by signed ones, so the sign moves from one factor to the other. */
__attribute__((target("avx2"))) static int32_t dot_avx2(const int8_t *query, const int8_t *stored,
                                                        size_t dimensions)
{
    __m256i sums = _mm256_setzero_si256();
    size_t i = 0;
    for (; i + sizeof sums <= dimensions; i += sizeof sums) {
        __m256i a = _mm256_loadu_si256((const void *)(query + i));
        __m256i b = _mm256_loadu_si256((const void *)(stored + i));
        __m256i pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(b), _mm256_sign_epi8(a, b));
        sums = _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
    }
    __m128i sum = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
    sum = _mm_add_epi32(sum, _mm_srli_si128(sum, 8));
    sum = _mm_add_epi32(sum, _mm_srli_si128(sum, 4));
    return _mm_cvtsi128_si32(sum) + mp_dot_portable(query + i, stored + i, dimensions - i);
}

mp_dot *mp_dot_fastest(void)
{
    return __builtin_cpu_supports("avx2") ? dot_avx2 : mp_dot_portable;
}

#elif defined(__aarch64__)

static int32_t dot_neon(const int8_t *query, const int8_t *stored, size_t dimensions)
{
    int32x4_t sums = vdupq_n_s32(0);
    size_t i = 0;
    for (; i + sizeof sums <= dimensions; i += sizeof sums) {
        int8x16_t a = vld1q_s8(query + i);
        int8x16_t b = vld1q_s8(stored + i);
        sums = vpadalq_s16(sums, vmlal_high_s8(vmull_s8(vget_low_s8(a), vget_low_s8(b)), a, b));
    }
    return vaddvq_s32(sums) + mp_dot_portable(query + i, stored + i, dimensions - i);
}

mp_dot *mp_dot_fastest(void)
{
    return dot_neon;
}

#else

mp_dot *mp_dot_fastest(void)
{
    return mp_dot_portable;
}

#endif
