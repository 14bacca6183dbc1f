import { Agent } from '@mastra/core/agent';
import { MASTRA_RESOURCE_ID_KEY, RequestContext } from '@mastra/core/request-context';
import { createMemory } from 'mempin';
import { recall } from 'mempin/mastra';

export function assistant(model) {
  const processor = recall(createMemory(), { learn: true });
  const agent = new Agent({
    id: 'helper',
    name: 'Helper',
    instructions: 'Be brief.',
    model,
    inputProcessors: [processor],
    outputProcessors: [processor],
  });

  return async (user, prompt) => {
    const requestContext = new RequestContext([[MASTRA_RESOURCE_ID_KEY, user.id]]);
    return (await agent.generate(prompt, { requestContext })).text;
  };
}
