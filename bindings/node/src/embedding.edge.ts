/** Only an own store runs an embedder, so here there is nothing to keep track of. */
export const embedding = {
  getStore: (): true | undefined => undefined,
  run: <T>(_store: true, work: () => T): T => work(),
};
