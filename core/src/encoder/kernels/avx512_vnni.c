/* AVX-512 with VNNI, which multiplies and adds in one instruction. A tile spans two panels. */
#ifdef __x86_64__
#include <immintrin.h>

#define LANES 16
#define LARGER _mm512_max_ps
#define TARGET __attribute__((target("avx512f,avx512bw,avx512vnni")))
#include "encoder/kernels/floats.h"

enum { ROWS = 12, VECTORS = 2 };
typedef __m512i weights;

INLINE weights widen(const int8_t *panel, size_t vector, size_t inputs)
{
    return _mm512_cvtepi8_epi16(
        _mm256_loadu_si256((const void *)(panel + vector * MP_PANEL * inputs)));
}

INLINE ints add_products(ints sums, weights wide, int32_t pair)
{
    return (ints)_mm512_dpwssd_epi32((__m512i)sums, wide, _mm512_set1_epi32(pair));
}

#include "encoder/kernels/tiles.h"

const mp_kernels mp_avx512_vnni_kernels = KERNELS("AVX-512 VNNI");
#else
typedef int mp_no_avx512_vnni; /* C allows no empty file. */
#endif
