// Stands in for a language model. It knows no facts: it can only repeat what a tool tells it.
import { MockLanguageModelV4 } from 'ai/test';

const say = (text) => ({ type: 'text', text });

const use = (toolName, input) => ({
  type: 'tool-call',
  toolCallId: 'call-1',
  toolName,
  input: JSON.stringify(input),
});

function respond({ role, content: [part] }) {
  if (role === 'user') {
    const fact = part.text.match(/^Remember this: (.+)/)?.[1];
    return fact ? use('memory_write', { content: fact }) : use('memory_read', { query: part.text });
  }
  if (part.output.type === 'error-text') return say('My memory is not working just now.');
  if (part.toolName === 'memory_write') return say("I'll remember that.");
  const editor = part.output.value.match(/(?:my editor is|I switched to) (\w+)/)?.[1];
  return say(editor ? `You use ${editor}.` : "I don't know which editor you use.");
}

export const scriptedModel = new MockLanguageModelV4({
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
