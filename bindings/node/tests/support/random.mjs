/** A small seeded generator, so that a failure can be repeated. */
export function seeded(seed) {
  let state = seed + 1;
  const below = (count) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
  return { below, pick: (choices) => choices[below(choices.length)] };
}
