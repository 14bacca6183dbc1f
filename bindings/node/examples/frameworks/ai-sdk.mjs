import { generateText, stepCountIs, wrapLanguageModel } from 'ai';
import { createMemory } from 'mempin';

export function assistant(base) {
  const memory = createMemory();
  const middleware = memory.middleware({ domain: (params) => params.providerOptions.app.userId });
  const tools = memory.toolsFor({ domain: (user) => user.id });
  const model = wrapLanguageModel({ model: base, middleware });

  return async (user, prompt) => {
    const { text } = await generateText({
      model,
      tools,
      prompt,
      stopWhen: stepCountIs(5),
      providerOptions: { app: { userId: user.id } },
      toolsContext: Object.fromEntries(Object.keys(tools).map((name) => [name, user])),
    });
    return text;
  };
}
