// Stands in for a language model: it chats, and as an extractor it finds where the user lives.
import { MockLanguageModelV4 } from 'ai/test';

/** The prompts that were not for extraction. */
export const chats = [];

function extract({ known, turns }) {
  const said = turns.flatMap(({ text }) => [...text.matchAll(/(?:live in|moved to) (\w+)/g)]);
  const replaces = known.map(({ n }) => n);
  const facts = said.map(([quote, town]) => ({ quote, text: `Lives in ${town}.`, replaces }));
  return { facts: facts.map((fact) => ({ ...fact, standing: true, expires: null })), retracts: [] };
}

export const model = new MockLanguageModelV4({
  async doGenerate({ prompt, responseFormat }) {
    const isExtraction = responseFormat?.type === 'json';
    if (!isExtraction) chats.push(prompt);
    const last = prompt.at(-1).content[0].text;
    const text = isExtraction ? JSON.stringify(extract(JSON.parse(last))) : 'Noted.';
    return {
      content: [{ type: 'text', text }],
      finishReason: { unified: 'stop' },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    };
  },
});
