// The `extractor` option as a driver. The core times it out and checks the answer: docs/c-api.md.
import { failureOf } from './embedder.js';
import { type Fields, fieldsOf, isObject, respelled } from './encode.js';
import { MempinError } from './error.js';
import type { Extract, ExtractRequest, LanguageModel } from './extractor-types.js';
import { Reply } from './reply.js';

const isModel = (given: unknown): given is LanguageModel =>
  typeof (given as Partial<LanguageModel> | undefined)?.doGenerate === 'function';

export function extractWith(model: LanguageModel): Extract {
  return async ({ messages, schema }, { signal }) => {
    const prompt = messages.map(({ role, content }) => ({
      role,
      content: role === 'system' ? content : [{ type: 'text', text: content }],
    }));
    const responseFormat = { type: 'json', name: 'facts', schema };
    const reply = Reply.of(await model.doGenerate({ prompt, responseFormat, abortSignal: signal }));
    if (reply.reason === 'length' || reply.reason === 'content-filter') {
      throw new Error(`the model stopped with the reason ${reply.reason}`);
    }
    return reply.text;
  };
}

/** The option as the core takes it, and the function that answers its `extract` events. */
export function extractorOf(given: unknown): { data: Fields; extract?: Extract } {
  if (typeof given === 'function') return extractorOf({ extract: given });
  if (isModel(given)) return extractorOf({ model: given });
  const forms = 'a language model, a function, or an object with `url`, `model` or `extract`';
  const refusal = new MempinError('invalid_option', `\`extractor\` must be ${forms}`);
  if (!isObject(given)) throw refusal;
  const { extract, model, ...settings } = fieldsOf(given, '`extractor`', 'invalid_option');
  const host = isModel(model) ? extractWith(model) : extract;
  const data = respelled(isModel(model) ? settings : { ...settings, model }, 'invalid_option');
  if (typeof host === 'function')
    return { data: { ...data, host: true }, extract: host as Extract };
  if (host !== undefined || data.host) throw refusal;
  return { data };
}

/** Never rejects, whatever `extract` does. */
export async function answerExtract(
  extract: Extract,
  { messages, schema }: ExtractRequest,
  signal: AbortSignal,
): Promise<object> {
  try {
    const answer = await extract({ messages, schema }, { signal });
    return { answer: typeof answer === 'string' ? answer : (JSON.stringify(answer) ?? null) };
  } catch (error) {
    return failureOf(error);
  }
}
