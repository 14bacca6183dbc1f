// What only ai 7 has. Type-checked, never run.
import { generateText, type LanguageModel, type ToolSet } from 'ai';
import { type Memory, toolApproval, toolApprovalFor } from 'mempin';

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
