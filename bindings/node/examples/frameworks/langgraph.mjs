import { createMemory } from 'mempin';
import { MempinStore } from 'mempin/langgraph';

export function invoke(graph, user, input) {
  const store = new MempinStore(createMemory({ domain: user.id }));
  return graph.invoke(input, { store });
}
