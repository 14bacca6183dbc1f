// One user's turn: a request on stdin, and what happened on stdout.
import { json } from 'node:stream/consumers';
import { generateText, stepCountIs } from 'ai';
import { createMemory } from 'mempin';
import { scriptedModel } from './scripted-model.mjs';

async function modelNamed(name) {
  const [provider, ...id] = name.split('/');
  const key = `${provider.toUpperCase()}_API_KEY`;
  if (!process.env[key]) throw new Error(`set ${key} to use ${name}`);
  return (await import(`@ai-sdk/${provider}`))[provider](id.join('/'));
}

try {
  const { path, user, prompt, embedder, modelName } = await json(process.stdin);
  const memory = createMemory({ path, domain: user, embedder });
  const { text, steps } = await generateText({
    model: modelName ? await modelNamed(modelName) : scriptedModel,
    system: memory.instructions,
    tools: memory.tools,
    stopWhen: stepCountIs(5),
    prompt,
  });
  await memory.close();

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
  console.log(JSON.stringify({ calls, answer: text }));
} catch (error) {
  console.error(`demo: ${error.message}`);
  process.exitCode = 1;
}
