// The three real majors of `ai`, each with its own mock model.
export const hosts = await Promise.all(
  [
    { major: 5, name: 'ai5', mock: 'MockLanguageModelV2', provider: 'anthropic5' },
    { major: 6, name: 'ai6', mock: 'MockLanguageModelV3', provider: 'anthropic6' },
    { major: 7, name: 'ai', mock: 'MockLanguageModelV4', provider: '@ai-sdk/anthropic' },
  ].map(async (host) => {
    const Mock = (await import(`${host.name}/test`))[host.mock];
    return {
      ...host,
      ai: await import(host.name),
      model: (...steps) => new Mock(script(host.major, steps)),
    };
  }),
);

export const use = (toolName, input) => ({ type: 'tool-call', toolName, input });

/** The tool outputs that the model was shown in its last request. */
export function shownTo(model) {
  const { prompt } = [...model.doGenerateCalls, ...model.doStreamCalls].at(-1);
  return prompt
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
