import { convertToModelMessages, streamText, wrapLanguageModel } from 'ai';
import { createMemory } from 'mempin';

export async function chat(model, user, request) {
  const { id, messages } = await request.json();
  const memory = createMemory({ domain: user.id });
  const middleware = memory.middleware({ thread: id, learn: true });
  return streamText({
    model: wrapLanguageModel({ model, middleware }),
    messages: await convertToModelMessages(messages),
    abortSignal: request.signal,
  }).toUIMessageStreamResponse();
}
