/* A linear layer, tile by tile. A file includes floats.h, defines these, and then includes this:
 *
 *   ROWS, VECTORS a tile's size, in vectors of sums, which must all fit in registers
 *   widen         gives the `weights` of one pair of inputs for one of those vectors, in 16 bits
 *   add_products  multiplies them by that pair, and adds both products to each sum */

/* `rows` is a constant wherever this is used, so the sums stay in registers. */
INLINE void tile(const mp_linear *layer, size_t output, mp_activations in, size_t first,
                 const size_t rows, float *out)
{
    size_t inputs = layer->inputs;
    const int8_t *panel = layer->panels + output * inputs;
    const int16_t *values = in.values + first * inputs;
    ints sums[ROWS][VECTORS] = {0};
    for (size_t k = 0; k < inputs; k += 2, panel += 2 * (size_t)MP_PANEL) {
        weights wide[VECTORS];
        fetch_ahead(layer, output + (size_t)VECTORS * LANES, k * VECTORS * LANES);
#pragma GCC unroll 4
        for (size_t v = 0; v < VECTORS; v++)
            wide[v] = widen(panel, v, inputs);
#pragma GCC unroll 12
        for (size_t r = 0; r < rows; r++) {
            int32_t pair = 0;
            __builtin_memcpy(&pair, values + r * inputs + k, sizeof pair);
#pragma GCC unroll 4
            for (size_t v = 0; v < VECTORS; v++)
                sums[r][v] = add_products(sums[r][v], wide[v], pair);
        }
    }
#pragma GCC unroll 12
    for (size_t r = 0; r < rows; r++) {
#pragma GCC unroll 4
        for (size_t v = 0; v < VECTORS; v++)
            finish(layer, output + v * LANES, sums[r][v], in.scales[first + r],
                   out + (first + r) * layer->outputs);
    }
}

/* A panel is read from memory once, and serves every row from the first cache. */
static TARGET void project(const mp_linear *layer, mp_activations in, float *out)
{
    for (size_t output = 0; output < layer->outputs; output += (size_t)VECTORS * LANES) {
        size_t row = 0;
        for (; row + ROWS <= in.count; row += ROWS)
            tile(layer, output, in, row, ROWS, out);
        if (ROWS > 8 && (in.count - row) & 8)
            tile(layer, output, in, (row += 8) - 8, 8, out);
        if ((in.count - row) & 4)
            tile(layer, output, in, (row += 4) - 4, 4, out);
        if ((in.count - row) & 2)
            tile(layer, output, in, (row += 2) - 2, 2, out);
        if ((in.count - row) & 1)
            tile(layer, output, in, row, 1, out);
    }
}
