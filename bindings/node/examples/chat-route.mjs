import { convertToModelMessages, stepCountIs, streamText } from 'ai';
import { createMemory } from 'mempin';

export async function chat(model, user, request) {
  const { tools, instructions } = createMemory({ domain: user.id });
  const { messages } = await request.json();
  return streamText({
    model,
    system: instructions,
    tools,
    messages: await convertToModelMessages(messages, { tools }),
    stopWhen: stepCountIs(5),
    abortSignal: request.signal,
  }).toUIMessageStreamResponse();
}
