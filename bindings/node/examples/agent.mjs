import { generateText, stepCountIs } from 'ai';
import { createMemory } from 'mempin';

export async function reply(model, user, prompt) {
  const { tools, instructions } = createMemory({ domain: user.id });
  const { text } = await generateText({
    model,
    system: instructions,
    tools,
    stopWhen: stepCountIs(5), // Without this, the model never sees what a tool returned.
    prompt,
  });
  return text;
}
