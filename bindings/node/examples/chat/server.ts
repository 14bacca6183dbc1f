import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { streamText, wrapLanguageModel } from 'ai';
import { createMemory, type Line, type Memory } from 'mempin';
import { z } from 'zod';

const { CHAT_URL = '', CHAT_KEY, CHAT_MODEL, PORT = 3000 } = process.env;
if (!/^https?:\/\//.test(CHAT_URL) || !CHAT_KEY || !CHAT_MODEL) {
  console.error(`Set these three environment variables:
  CHAT_URL    an OpenAI-compatible endpoint, such as http://localhost:11434/v1
  CHAT_KEY    its key, or any word if it needs none
  CHAT_MODEL  the model's name there`);
  process.exit(1);
}

const model = createOpenAICompatible({
  name: 'chat',
  baseURL: CHAT_URL,
  apiKey: CHAT_KEY,
  supportsStructuredOutputs: true, // For extraction. Use false if your endpoint refuses a schema.
})(CHAT_MODEL);

/** Your sign-in goes here: give the id from the request's session, never from its body. */
const userOf = (_request: IncomingMessage) => 'me';

/** The whole error would put the prompt, and so the user's facts, in the log. */
const log = (error: unknown) => console.error(error instanceof Error ? error.message : error);

const Message = z.object({ role: z.enum(['user', 'assistant']), content: z.string() });
const Chat = z.object({ thread: z.uuid(), messages: z.array(Message).min(1) });
const Forget = z.object({ id: z.uuid() });

/** One line of the answer to `POST /chat`. */
export type ChatEvent = { recalled?: Line[]; text?: string; answered?: true; error?: string };

async function chat(memory: Memory, body: unknown, response: ServerResponse) {
  const { thread, messages } = Chat.parse(body);
  const send = (event: ChatEvent) => response.write(`${JSON.stringify(event)}\n`);
  const left = new AbortController();
  response.on('close', () => left.abort()).setHeader('content-type', 'application/x-ndjson');

  let learning: Promise<void> | undefined;
  const middleware = memory.middleware({
    thread,
    learn: true,
    onRecall: ({ lines }) => send({ recalled: lines }),
    waitUntil: (work) => (learning = work),
  });

  let failure = 'The model did not answer.';
  try {
    const { stream } = streamText({
      model: wrapLanguageModel({ model, middleware }),
      system: 'You are a helpful assistant. Answer briefly, in plain text.',
      messages,
      abortSignal: left.signal,
      timeout: 120_000,
      onError: () => {}, // Errors also come in the stream.
    });
    for await (const part of stream) {
      if (part.type === 'text-delta') send({ text: part.text });
      if (part.type === 'error') throw part.error;
      if (part.type === 'abort') throw new Error(part.reason);
    }
    send({ answered: true });

    // `learn` saves calls by waiting for six messages. Here you are watching, so take the rest now,
    // and again until none is left, since more can arrive while the model works.
    failure = 'Nothing was learned from this message yet.';
    await learning;
    while ((await memory.extract()).calls > 0);
  } catch (error) {
    log(error);
    send({ error: `${failure} The server's log says why.` });
  }
  response.end();
}

async function route(request: IncomingMessage, response: ServerResponse) {
  // Origin stops another site's posts. Host stops a site that points its own name at this address.
  const { method, url, headers } = request;
  if (headers.host !== origin.host || (method !== 'GET' && headers.origin !== origin.origin)) {
    return response.writeHead(403).end(`Open ${origin}`);
  }
  response.setHeader('content-security-policy', "default-src 'self'; frame-ancestors 'none'");
  const file = async (name: string, type: string) => {
    const content = await readFile(new URL(`public/${name}`, import.meta.url));
    return response.setHeader('content-type', `${type}; charset=utf-8`).end(content);
  };
  const reply = (value: unknown) =>
    response.setHeader('content-type', 'application/json').end(JSON.stringify(value));

  // Pinned: no call on this object can reach another user's memory. Making one opens nothing.
  const memory = createMemory({ domain: userOf(request), extractor: model });

  switch (`${method} ${url}`) {
    case 'GET /':
      return file('index.html', 'text/html');
    case 'GET /page.js':
      return file('page.js', 'text/javascript');
    case 'GET /page.css':
      return file('page.css', 'text/css');
    case 'GET /profile':
      return reply((await memory.profile()).items);
    case 'POST /chat':
      return chat(memory, await json(request), response);
    case 'POST /forget':
      return reply(await memory.forget(Forget.parse(await json(request)).id));
    default:
      return response.writeHead(404).end('Not found.');
  }
}

const server = createServer((request, response) => {
  route(request, response).catch((error) => {
    const isBadBody = error instanceof SyntaxError || error instanceof z.ZodError;
    if (isBadBody) return response.writeHead(400).end('The request is malformed.');
    log(error);
    return response.writeHead(500).end('The server failed. Its log says why.');
  });
});
await once(server.listen(Number(PORT), '127.0.0.1'), 'listening');
const origin = new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
console.log(`Open ${origin}`);
