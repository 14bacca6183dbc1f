import { generateText, stepCountIs } from 'ai';
import { createMemory } from 'mempin';
import { memoryExecute } from 'mempin/anthropic';

export function reply(anthropic, model, user, prompt) {
  const execute = memoryExecute(createMemory({ domain: user.id }));
  const tools = { memory: anthropic.tools.memory_20250818({ execute }) };
  return generateText({ model: anthropic(model), tools, prompt, stopWhen: stepCountIs(10) });
}
