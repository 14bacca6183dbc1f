// Stands in for a language model: calls the tool that the prompt names, and repeats its answer.
import { MockLanguageModelV4 } from 'ai/test';

function respond({ role, content: [part] }) {
  if (role === 'tool') return { type: 'text', text: part.output.value };
  const [toolName, input] = JSON.parse(part.text);
  return { type: 'tool-call', toolCallId: 'call-1', toolName, input: JSON.stringify(input) };
}

export const model = new MockLanguageModelV4({
  async doGenerate({ prompt }) {
    const part = respond(prompt.at(-1));
    return {
      content: [part],
      finishReason: { unified: part.type === 'text' ? 'stop' : 'tool-calls' },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    };
  },
});
