import { createMemory } from 'mempin';
import { memoryTool } from 'mempin/anthropic';

export function reply(client, model, user, messages) {
  const tools = [memoryTool(createMemory({ domain: user.id }))];
  return client.beta.messages.toolRunner({ model, max_tokens: 1024, tools, messages });
}
