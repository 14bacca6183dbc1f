/* VNNI on the processors that have it without AVX-512. */
#ifdef __x86_64__
#include <immintrin.h>

#define LANES 8
#define LARGER _mm256_max_ps
#define TARGET __attribute__((target("avx2,fma,avxvnni")))
#include "encoder/kernels/floats.h"

enum { ROWS = 6, VECTORS = 2 };
typedef __m256i weights;

INLINE weights widen(const int8_t *panel, size_t vector, size_t inputs)
{
    (void)inputs;
    return _mm256_cvtepi8_epi16(_mm_loadu_si128((const void *)(panel + vector * 2 * LANES)));
}

INLINE ints add_products(ints sums, weights wide, int32_t pair)
{
    return (ints)_mm256_dpwssd_avx_epi32((__m256i)sums, wide, _mm256_set1_epi32(pair));
}

#include "encoder/kernels/tiles.h"

const mp_kernels mp_avx_vnni_kernels = KERNELS("AVX-VNNI");
#else
typedef int mp_no_avx_vnni; /* C allows no empty file. */
#endif
