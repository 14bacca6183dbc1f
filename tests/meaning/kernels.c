/* Compares this processor's kernels with the plain ones, on seeded numbers. It needs no library, so
 * it also builds for another processor. Prints the name of each that agrees. */
#include "encoder/kernels/kernels.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { INPUTS = 1536, OUTPUTS = 96, SIZE = MP_STRIP * INPUTS };

static float in[SIZE], factors[2 * INPUTS], results[2][SIZE];
static int16_t values[SIZE], quantized[2][INPUTS];
static int8_t panels[INPUTS * OUTPUTS];
static int32_t crosses[OUTPUTS];

static float random_number(void)
{
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + 1;
    return (float)(state >> 40) / 0x1p23F - 1;
}

/* With `is_extreme`, every sum is as large as one can be. */
static void make_numbers(bool is_extreme)
{
    float range = mp_activation_range(INPUTS);
    for (size_t i = 0; i < SIZE; i++) {
        in[i] = 9 * random_number();
        values[i] = (int16_t)(range * (is_extreme ? -1 : random_number()));
        factors[i % (2 * (size_t)INPUTS)] = random_number();
    }
    for (size_t output = 0; output < OUTPUTS; output++) {
        int16_t row[INPUTS];
        for (size_t k = 0; k < INPUTS; k++) {
            row[k] = (int16_t)(INT8_MAX * (is_extreme ? 1 : random_number()));
            panels[(output - output % MP_PANEL) * INPUTS + (k - k % 2) * MP_PANEL +
                   output % MP_PANEL * 2 + k % 2] = (int8_t)row[k];
        }
        crosses[output] = mp_cross(row, INPUTS);
    }
}

static void run(const mp_kernels *kernels, size_t which, size_t rows, size_t side)
{
    float *out = results[side];
    mp_linear layer = {INPUTS, OUTPUTS, panels, NULL, factors, factors + OUTPUTS, crosses};
    memcpy(out, in, sizeof in);
    if (which == 0)
        kernels->project(&layer, (mp_activations){values, in, rows}, out);
    else if (which == 1)
        kernels->multiply((mp_matrix){in, 70}, (mp_matrix){in + 999, 96}, rows, rows + 3, 64, out,
                          80);
    else if (which == 2)
        kernels->softmax(out, rows, 64, 0.7F);
    else if (which == 3)
        kernels->gelu(out, INPUTS);
    else if (which == 4)
        kernels->add_and_normalize(out, in + INPUTS, INPUTS, factors, 1e-12F);
    else if (which == 5)
        kernels->note_peaks(factors, INPUTS, out);
    else
        *out = kernels->quantize(in, factors, INPUTS, 8191, quantized[side]);
}

static bool agree(void)
{
    for (size_t i = 0; i < SIZE; i++) {
        int steps = quantized[0][i % INPUTS] - quantized[1][i % INPUTS];
        if (!(fabsf(results[0][i] - results[1][i]) <= 1e-3F + 1e-5F * fabsf(results[0][i])) ||
            steps * steps > 1)
            return false;
    }
    return true;
}

int main(void)
{
    enum { KERNELS = 7 };
    const mp_kernels *kernels = NULL;
    for (size_t place = 0; (kernels = mp_kernels_here(place)) != &mp_plain_kernels; place++) {
        for (size_t rows = 1; rows <= MP_STRIP; rows += rows < 25 ? 1 : 23) {
            make_numbers(rows % 5 == 0);
            for (size_t which = 0; which < KERNELS; which++) {
                run(&mp_plain_kernels, which, rows, 0);
                run(kernels, which, rows, 1);
                if (!agree())
                    return printf("%s differs in kernel %zu, with %zu rows\n", kernels->name, which,
                                  rows) != 0;
            }
        }
        puts(kernels->name);
    }
    return 0;
}
