#ifdef __aarch64__
#include <arm_neon.h>

#define LANES 4
#define LARGER vmaxq_f32
#define TARGET
#include "encoder/kernels/floats.h"

enum { ROWS = 6, VECTORS = 4 };

/* NEON has no instruction that adds neighbouring products, so the pair's weights are parted. */
typedef struct {
    int16x4_t first;
    int16x4_t second;
} weights;

INLINE weights widen(const int8_t *panel, size_t vector, size_t inputs)
{
    (void)inputs;
    int16x4_t both = vreinterpret_s16_s8(vld1_s8(panel + vector * 2 * LANES));
    return (weights){vshr_n_s16(vshl_n_s16(both, 8), 8), vshr_n_s16(both, 8)};
}

INLINE ints add_products(ints sums, weights wide, int32_t pair)
{
    int16x4_t both = vreinterpret_s16_s32(vdup_n_s32(pair));
    return (ints)vmlal_lane_s16(vmlal_lane_s16((int32x4_t)sums, wide.first, both, 0), wide.second,
                                both, 1);
}

#include "encoder/kernels/tiles.h"

const mp_kernels mp_neon_kernels = KERNELS("NEON");
#else
typedef int mp_no_neon; /* C allows no empty file. */
#endif
