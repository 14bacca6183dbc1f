// The three real majors of `ai`, each with its own mock model.
export const hosts = await Promise.all(
  [
    { major: 5, name: 'ai5', mock: 'MockLanguageModelV2', provider: 'anthropic5' },
    { major: 6, name: 'ai6', mock: 'MockLanguageModelV3', provider: 'anthropic6' },
    { major: 7, name: 'ai', mock: 'MockLanguageModelV4', provider: '@ai-sdk/anthropic' },
  ].map(async (host) => {
    const Mock = (await import(`${host.name}/test`))[host.mock];
    const ai = await import(host.name);
    return {
      ...host,
      ai,
      loops: { generate: ai.generateText, stream: (settings) => streamed(ai, settings) },
      model: (...steps) => new Mock(script(host.major, steps)),
    };
  }),
);

export const use = (toolName, input) => ({ type: 'tool-call', toolName, input });

/** Runs `streamText` to its end, and gives or throws what `generateText` would. */
async function streamed(ai, settings) {
  const result = ai.streamText({ ...settings, onError() {} });
  for await (const part of result.fullStream) {
    if (part.type === 'error') throw part.error;
    if (part.type === 'abort') throw settings.abortSignal.reason;
  }
  return { text: await result.text, steps: await result.steps, response: await result.response };
}

/** Runs `call` to its approval request, answers that, and resumes with new `settings()`. */
export async function answering(host, loop, settings, call, approved) {
  const messages = [{ role: 'user', content: 'Hi.' }];
  const first = await loop({ ...settings(), model: host.model(call), messages });
  const { approvalId } = first.steps[0].content.find(
    (part) => part.type === 'tool-approval-request',
  );
  const content = [{ type: 'tool-approval-response', approvalId, approved }];
  messages.push(...first.response.messages, { role: 'tool', content });
  const model = host.model('Done.');
  await loop({ ...settings(), model, messages: JSON.parse(JSON.stringify(messages)) });
  return shownTo(model);
}

export const promptsOf = (model) =>
  [...model.doGenerateCalls, ...model.doStreamCalls].map((call) => call.prompt);

/** The tool outputs that the model was shown in its last request. */
export function shownTo(model) {
  return promptsOf(model)
    .at(-1)
    .filter((message) => message.role === 'tool')
    .flatMap((message) => message.content.map((part) => part.output));
}

/** Each step is the model's text, or its tool calls. Ids repeat between models, as some APIs' do. */
function script(major, steps) {
  let calls = 0;
  const next = () => {
    const step = steps.shift();
    const isText = typeof step === 'string';
    const reason = isText ? 'stop' : 'tool-calls';
    return {
      content: isText
        ? [{ type: 'text', text: step }]
        : [step].flat().map((call) => ({
            ...call,
            toolCallId: `call-${calls++}`,
            input: typeof call.input === 'string' ? call.input : JSON.stringify(call.input),
          })),
      finishReason: major === 5 ? reason : { unified: reason, raw: reason },
      usage: major === 5 ? {} : { inputTokens: {}, outputTokens: {} },
      warnings: [],
    };
  };
  const chunksOf = (part) =>
    part.type === 'text'
      ? [
          { type: 'text-start', id: 'text' },
          { type: 'text-delta', id: 'text', delta: part.text },
          { type: 'text-end', id: 'text' },
        ]
      : [part];
  return {
    doGenerate: async () => next(),
    async doStream() {
      const { content, finishReason, usage } = next();
      const chunks = [...content.flatMap(chunksOf), { type: 'finish', finishReason, usage }];
      return { stream: ReadableStream.from(chunks) };
    },
  };
}
