// Stands in for a language model. It knows no facts: it can only repeat what it is given.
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

function extract({ content: [part] }) {
  const { known, turns } = JSON.parse(part.text);
  const moves = turns.flatMap(({ text }) => [...text.matchAll(/(?:I live in|We moved to) (\w+)/g)]);
  const replaces = known.filter(({ text }) => text.startsWith('Lives in')).map(({ n }) => n);
  const facts = moves.map(([quote, city]) => ({
    quote,
    text: `Lives in ${city}.`,
    standing: true,
    replaces,
  }));
  return say(JSON.stringify({ facts }));
}

function chat(prompt) {
  const city = JSON.stringify(prompt).match(/Lives in (\w+)/)?.[1];
  return say(
    prompt.at(-1).content[0].text.startsWith('Which city') ? `${city ?? 'No idea'}.` : 'I see.',
  );
}

export const scriptedModel = new MockLanguageModelV4({
  async doGenerate({ prompt, tools, responseFormat }) {
    const answer = responseFormat?.type === 'json' ? extract : tools ? respond : undefined;
    const part = answer ? answer(prompt.at(-1)) : chat(prompt);
    return {
      content: [part],
      finishReason: { unified: part.type === 'text' ? 'stop' : 'tool-calls' },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    };
  },
});
