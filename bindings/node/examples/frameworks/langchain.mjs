import { createAgent } from 'langchain';
import { createMemory } from 'mempin';
import { recall, tools } from 'mempin/langchain';

export function assistant(model) {
  const memory = createMemory();
  const domain = (context) => context.userId;
  const agent = createAgent({
    model,
    tools: tools(memory, { domain }),
    middleware: [recall(memory, { domain, learn: true })],
  });

  return async (user, prompt) => {
    const { messages } = await agent.invoke({ messages: prompt }, { context: { userId: user.id } });
    return messages.at(-1).text;
  };
}
