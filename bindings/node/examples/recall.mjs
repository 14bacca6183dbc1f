import { generateText, wrapLanguageModel } from 'ai';
import { createMemory } from 'mempin';

export async function reply(model, user, messages) {
  const memory = createMemory({ domain: user.id });
  const middleware = memory.middleware({ capture: true, onError: console.error });
  const { text } = await generateText({
    model: wrapLanguageModel({ model, middleware }),
    messages,
  });
  return text;
}
