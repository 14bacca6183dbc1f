// One user's turn: a request on stdin, and what happened on stdout.
import { json } from 'node:stream/consumers';
import { generateText, stepCountIs, wrapLanguageModel } from 'ai';
import { createMemory } from 'mempin';
import { scriptedModel } from './scripted-model.mjs';

async function modelNamed(name) {
  const [provider, ...id] = name.split('/');
  const key = `${provider.toUpperCase()}_API_KEY`;
  if (!process.env[key]) throw new Error(`set ${key} to use ${name}`);
  return (await import(`@ai-sdk/${provider}`))[provider](id.join('/'));
}

async function withTools(memory, model, prompt) {
  const { instructions: system, tools } = memory;
  const { text, steps } = await generateText({
    model,
    system,
    tools,
    stopWhen: stepCountIs(5),
    prompt,
  });
  const calls = steps
    .flatMap((step) => step.toolResults)
    .map(({ toolName, input, output }) => ({
      name: toolName,
      input,
      text: output.content[0].text,
      isError: output.isError,
      best: output.structuredContent?.items?.[0]?.content,
      stored: output.structuredContent?.stored,
    }));
  return { calls, answer: text, learnt: [] };
}

/** `learn: true` would wait for six turns, so this short chat calls `extract` itself. */
async function withMiddleware(memory, model, prompt) {
  let given;
  const watcher = {
    transformParams({ params }) {
      given = JSON.stringify(params.prompt).match(/<memories>.*?<\/memories>/g) ?? [];
      return params;
    },
  };
  const middleware = [memory.middleware({ capture: true, required: true }), watcher];
  const { text } = await generateText({ model: wrapLanguageModel({ model, middleware }), prompt });
  const { added } = await memory.extract();
  return {
    calls: [],
    given: given.map((frame) => JSON.parse(`"${frame}"`)).join('\n'),
    answer: text,
    learnt: added ? (await memory.profile()).items : [],
  };
}

try {
  const { path, user, prompt, embedder, learns, modelName } = await json(process.stdin);
  const model = modelName ? await modelNamed(modelName) : scriptedModel;
  const memory = createMemory({ path, domain: user, embedder, extractor: model });
  const outcome = await (learns ? withMiddleware : withTools)(memory, model, prompt);
  await memory.close();
  console.log(JSON.stringify(outcome));
} catch (error) {
  console.error(`demo: ${error.message}`);
  process.exitCode = 1;
}
