// Type-checked against each major of `ai`, as ESM and as CommonJS. Never run.
import {
  convertToModelMessages,
  type embedMany,
  generateText,
  type LanguageModel,
  stepCountIs,
  streamText,
  type ToolSet,
  wrapLanguageModel,
} from 'ai';
import { createMemory, type MemoryRecord, MempinError, type ToolResult } from 'mempin';
import { createMnemoverseTools, type MemoryToolName, TOOL_CLASSES } from 'mempin/mnemoverse';
import { createPastClient, pastRecallMiddleware, pastTools } from 'mempin/past';

export async function consume(model: LanguageModel, userId: string | undefined) {
  await using memory = createMemory({ domain: 7, deadlineMs: 500, approve: async () => true });
  const { tools, instructions: system } = memory;
  tools satisfies ToolSet;
  memory.toolsFor({ domain: (context) => context.userId }) satisfies ToolSet;
  memory.middleware({ onRecall: ({ lines, ms }) => [lines[0]?.why, ms.toFixed()] });

  const result = await generateText({
    model,
    system,
    tools,
    stopWhen: stepCountIs(5),
    prompt: 'Hi.',
  });
  for (const { output } of result.staticToolResults) output satisfies ToolResult;
  streamText({ model, tools: { ...tools }, messages: await convertToModelMessages([], { tools }) });

  for (const hit of (await memory.search({ query: 'tea', since: new Date() })).items) {
    [hit.superseded_at, hit.excerpts?.[0]] satisfies (string | undefined)[];
    // @ts-expect-error A hosted service's hit may have no id.
    await memory.forget(hit.id);
    // @ts-expect-error Nor a time.
    hit.timestamp satisfies string;
  }
  // @ts-expect-error Mnemoverse does not count each domain.
  (await memory.stats()).domains satisfies { memories: number }[];
  // @ts-expect-error PostgreSQL has no file.
  (await memory.check()).path satisfies string;
  const written = await memory.write('Likes tea.');
  if (written.stored) await memory.forget(written.id);
  memory.providerTools('anthropic', { strict: true }) satisfies { name: string }[];
  (await memory.respond('anthropic', {}, { approved: true })) satisfies { type: 'tool_result' };

  const records: MemoryRecord[] = [];
  for await (const record of memory.export()) records.push(record);
  await memory.import({ items: records }, { onProgress: ({ done, total }) => done / total });
  await memory.recent({ cursor: (await memory.recent()).nextCursor });
  await memory.get('id').catch((error) => error instanceof MempinError && error.code.length);

  const { id, ...holder } = await memory.checkKey((await memory.createKey({ domain: 7 })).key);
  await createMemory(holder).revokeKey(id);

  // @ts-expect-error A user id that may be missing must not make a key to every domain.
  await memory.createKey({ domain: userId });
  // @ts-expect-error A user id that may be missing is no pin.
  createMemory({ domain: userId });
  // @ts-expect-error Options are camelCase.
  createMemory({ deadline_ms: 500 });
  // @ts-expect-error A memory needs content.
  await memory.write({ label: 'tea' });
}

export async function consumeHosted(model: Parameters<typeof wrapLanguageModel>[0]['model']) {
  const memory = createMemory({ backend: 'past', fetch, headers: new Headers(), private: false });
  wrapLanguageModel({
    model,
    middleware: [
      memory.middleware({ capture: true, onError: (error) => error.retryable }),
      pastRecallMiddleware({ identity: 'ana', onError: (error) => error.debugMessage }),
    ],
  });

  const names: MemoryToolName[] = ['memory_read'];
  (await createMnemoverseTools({ tools: names })).tools satisfies ToolSet;
  TOOL_CLASSES.memory_read satisfies string;

  const result = await generateText({ model, tools: pastTools({ identity: 'ana' }), prompt: '' });
  for (const call of result.staticToolResults) {
    if (call.toolName === 'ingest') call.output.sourceId satisfies string;
  }
  (await createPastClient().recall({ query: 'tea', identity: 'ana' })).asOf satisfies string;
  // @ts-expect-error The tools need an identity.
  pastTools({});
}

export const byMeaning = (embedder: Exclude<Parameters<typeof embedMany>[0]['model'], string>) => [
  createMemory({ embedder }),
  createMemory({ embedder: 'local' }),
  createMemory({ embedder: { local: 'intfloat/e5-small-v2', queryPrefix: 'query: ' } }),
  createMemory({ embedder: async (texts) => texts.map(() => new Float32Array(3)) }),
];
