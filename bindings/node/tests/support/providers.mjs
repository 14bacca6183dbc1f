// Loopback stand-ins for the APIs of Anthropic and OpenAI, as strict as the strictest servers.
import { isDeepStrictEqual } from 'node:util';
import { json, serve } from './service.mjs';

const usage = { input_tokens: 1, output_tokens: 1 };
const READ = { name: 'memory_list_recent', arguments: '{}' };

/** `items` lists a request's prompt in order. `answer` makes a reply, or with no text a tool call. */
const apis = {
  anthropic: {
    items: ({ system = [], messages }) => [
      ...system.map((part) => ({ role: 'system', ...part })),
      ...messages,
    ],
    answer: (n, text) => ({
      type: 'message',
      id: `msg_${n}`,
      content: [
        { type: 'thinking', thinking: `Thought ${n}.`, signature: `signed-${n}` },
        text
          ? { type: 'text', text }
          : { type: 'tool_use', id: `toolu_${n}`, name: READ.name, input: {} },
      ],
      stop_reason: text ? 'end_turn' : 'tool_use',
      usage,
    }),
  },
  chat: {
    items: ({ messages }) => messages,
    answer: (n, text) => ({
      choices: [
        {
          index: 0,
          finish_reason: text ? 'stop' : 'tool_calls',
          message: text
            ? { role: 'assistant', content: text }
            : {
                role: 'assistant',
                tool_calls: [{ id: `call_${n}`, type: 'function', function: READ }],
              },
        },
      ],
    }),
  },
  responses: {
    items: ({ input }) => input,
    answer: (n, text) => ({
      id: `resp_${n}`,
      output: [
        text
          ? {
              type: 'message',
              role: 'assistant',
              id: `msg_${n}`,
              content: [{ type: 'output_text', text, annotations: [] }],
            }
          : { type: 'function_call', id: `fc_${n}`, call_id: `call_${n}`, ...READ },
      ],
      usage,
    }),
  },
};

/**
 * Answers with the texts of `script`. It refuses a second system message, and a prompt that does
 * not start with the last one, unless `mayRestart` is set and the prompt holds no reasoning.
 */
export async function strictProvider(t, api, script) {
  const provider = { prompts: [], mayRestart: false };
  const refuse = (message) => json(400, { type: 'error', error: { type: 'invalid', message } });
  const { url } = await serve(t, ({ body }) => {
    const items = apis[api].items(body);
    const last = provider.prompts.at(-1) ?? [];
    const restarts = provider.mayRestart && !JSON.stringify(items).includes('signed-');
    if (items.slice(1).some(({ role }) => role === 'system' || role === 'developer')) {
      return refuse('a second system message');
    }
    if (!restarts && !isDeepStrictEqual(items.slice(0, last.length), last)) {
      return refuse('the prefix has changed');
    }
    provider.mayRestart = false;
    return apis[api].answer(provider.prompts.push(items), script.shift());
  });
  return Object.assign(provider, { settings: { baseURL: url, apiKey: 'none' } });
}
