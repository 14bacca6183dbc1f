// What only ai 7 has. Type-checked, never run.
import { generateText, type LanguageModel, type ToolSet } from 'ai';
import { type Memory, toolApproval, toolApprovalFor } from 'mempin';

export function share(model: LanguageModel, memory: Memory, user: { id: string }) {
  const tools = memory.toolsFor({ domain: (context: typeof user) => context.id });
  const toolsContext = Object.fromEntries(Object.keys(tools).map((name) => [name, user]));
  generateText({ model, tools, toolsContext, prompt: 'Hi.' });
  // @ts-expect-error Each call needs its user.
  generateText({ model, tools, toolsContext: { memory_read: {} }, prompt: 'Hi.' });
}

export function consume(model: LanguageModel, { tools }: Memory, others: ToolSet) {
  const settings = { model, tools, prompt: 'Hi.' };
  generateText({ ...settings, toolApproval });
  generateText({
    ...settings,
    tools: others,
    toolApproval: (call) => toolApproval(call) ?? 'denied',
  });
  generateText({
    ...settings,
    toolApproval: { memory_write: toolApprovalFor(tools.memory_write) },
  });
}
