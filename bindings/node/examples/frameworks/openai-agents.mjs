import { run } from '@openai/agents';
import { createMemory } from 'mempin';
import { MempinSession, recall } from 'mempin/openai-agents';

export async function reply(agent, user, chatId, prompt) {
  const memory = createMemory({ domain: user.id });
  const { finalOutput } = await run(agent, prompt, {
    session: new MempinSession(memory, chatId),
    callModelInputFilter: recall(memory, { thread: chatId }),
  });
  return finalOutput;
}
