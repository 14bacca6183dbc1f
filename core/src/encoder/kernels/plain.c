/* The kernels for any processor, and the choice among the others. */
#include <stdbool.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#define LANES 4
#define TARGET
#include "encoder/kernels/floats.h"

static void project(const mp_linear *layer, mp_activations in, float *out)
{
    size_t inputs = layer->inputs;
    for (size_t output = 0; output < layer->outputs; output += MP_PANEL) {
        for (size_t row = 0; row < in.count; row++) {
            const int8_t *panel = layer->panels + output * inputs;
            const int16_t *values = in.values + row * inputs;
            /* Unsigned, since a hostile model's sums may wrap. */
            uint32_t sums[MP_PANEL] = {0};
            for (size_t k = 0; k < inputs; k += 2, panel += 2 * (size_t)MP_PANEL) {
                for (size_t i = 0; i < MP_PANEL; i++)
                    sums[i] +=
                        (uint32_t)(values[k] * panel[2 * i] + values[k + 1] * panel[2 * i + 1]);
            }
            for (size_t i = 0; i < MP_PANEL; i += LANES)
                finish(layer, output + i, *(ints *)(sums + i), in.scales[row],
                       out + row * layer->outputs);
        }
    }
}

const mp_kernels mp_plain_kernels = KERNELS("plain C");

#ifdef __x86_64__
/* Not every compiler's __builtin_cpu_supports() knows it. */
static bool has_avx_vnni(void)
{
    unsigned registers[4] = {0};
    return __get_cpuid_count(7, 1, registers, registers + 1, registers + 2, registers + 3) &&
           registers[0] & bit_AVXVNNI;
}
#endif

const mp_kernels *mp_kernels_here(size_t place)
{
#ifdef __x86_64__
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") && !place--)
        return &mp_avx512_vnni_kernels;
    if (has_avx2 && has_avx_vnni() && !place--)
        return &mp_avx_vnni_kernels;
    if (has_avx2 && !place--)
        return &mp_avx2_kernels;
#elif defined(__aarch64__)
    if (!place--)
        return &mp_neon_kernels;
#endif
    return place ? NULL : &mp_plain_kernels;
}
