// Conversations, each in a process of its own, with only a store's file in common.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stripVTControlCharacters, styleText } from 'node:util';

const modelName = process.argv[2];
const question = 'Which editor do I use?';
const knows = (text) => /neovim/i.test(text);

const scenes = [
  {
    title: 'Ana tells the agent something',
    user: 'ana',
    prompt: 'Remember this: my editor is Neovim.',
    expected: 'The fact is stored.',
    holds: ({ calls }) => calls.some((call) => call.stored),
  },
  {
    title: 'Ana comes back, in a new process with no chat history',
    user: 'ana',
    prompt: question,
    expected: 'The agent recalls it.',
    holds: ({ calls, answer }) => calls.some((call) => knows(call.text)) && knows(answer),
  },
  {
    title: 'Ben asks the same, of the same store',
    user: 'ben',
    prompt: question,
    expected: "Ben gets nothing of Ana's.",
    holds: ({ calls }) =>
      calls.some((call) => !call.isError) && !calls.some((call) => knows(call.text)),
  },
];

const home = (text) => /porto/i.test(text) && !/lyon/i.test(text);
const learning = [
  {
    title: "Dee's agent has no tools, and learns from the chat",
    prompt: 'I live in Lyon. Any good parks?',
    expected: 'A fact is extracted, with her words for it.',
    holds: ({ learnt }) => learnt.some(({ content }) => /lyon/i.test(content)),
  },
  {
    title: 'The fact changes',
    prompt: 'We moved to Porto last week.',
    expected: 'The new fact replaces the old one.',
    holds: ({ learnt }) => home(learnt.map(({ content }) => content).join()),
  },
  {
    title: 'Dee asks, in a new process with no chat history',
    prompt: 'Which city is home for me?',
    expected: 'The prompt holds the current fact, and not the old one.',
    holds: ({ given, answer }) => home(given) && home(answer),
  },
].map((scene) => ({ ...scene, user: 'dee', learns: true }));

const byMeaning = [
  {
    title: "Cy's agent has embedder: 'local'",
    user: 'cy',
    embedder: 'local',
    prompt: 'Remember this: I switched to Neovim.',
    expected: 'The fact is stored, with its vector.',
    holds: ({ calls }) => calls.some((call) => call.stored),
  },
  {
    title: 'Cy asks in other words',
    user: 'cy',
    embedder: 'local',
    prompt: question,
    expected: 'It is found by its meaning.',
    holds: ({ calls, answer }) => calls.some((call) => knows(call.best ?? '')) && knows(answer),
  },
];

const colour = process.stdout.isTTY && process.stdout.hasColors();
const paint = (style, text) => (colour ? styleText(style, text) : text);

/** A model's words may hold anything, so none of them reaches the terminal as a control code. */
function show(label, style, text) {
  const lines = stripVTControlCharacters(text).trim().split(/\n+/);
  for (const [i, line] of lines.entries()) {
    const margin = paint(style, (i === 0 ? label : '').padEnd(8));
    console.log(`   ${margin}${line.replace(/\p{Cc}/gu, ' ')}`);
  }
}

function converse(path, { user, prompt, embedder, learns }) {
  const turn = join(import.meta.dirname, 'turn.mjs');
  const child = spawnSync(process.execPath, [turn], {
    input: JSON.stringify({ path, user, prompt, embedder, learns, modelName }),
    stdio: ['pipe', 'pipe', 'inherit'],
    encoding: 'utf8',
  });
  return child.status === 0 ? { pid: child.pid, ...JSON.parse(child.stdout) } : undefined;
}

function play(path, scene, number) {
  const outcome = converse(path, scene);
  if (!outcome) return false;
  const where = paint('dim', `(process ${outcome.pid}, domain "${scene.user}")`);
  console.log(`\n${paint('bold', `${number}. ${scene.title}`)} ${where}\n`);
  show(scene.user, 'cyan', scene.prompt);
  if (outcome.given) show('prompt', 'yellow', outcome.given);
  for (const call of outcome.calls) {
    show('tool', 'yellow', `${call.name} ${JSON.stringify(call.input)}`);
    show('result', 'yellow', call.text);
  }
  show('agent', 'magenta', outcome.answer);
  for (const { content, source } of outcome.learnt) {
    show('learnt', 'yellow', `${content} From "${source.quote}"`);
  }
  const held = scene.holds(outcome);
  const verdict = held
    ? paint('green', `✓ ${scene.expected}`)
    : paint('red', `✗ Expected, but not seen: ${scene.expected}`);
  console.log(`\n   ${verdict}`);
  return held;
}

function hasLocalModel() {
  console.log(paint('dim', '\nSearch by meaning needs a model of 90 MB, from Hugging Face.'));
  const { status } = spawnSync('mempin', ['model', 'pull'], { stdio: 'inherit' });
  if (status !== 0) console.log('Without the model, search by meaning is left out.');
  return status === 0;
}

console.log(paint('bold', 'mempin: an agent that remembers'));
console.log(
  modelName
    ? `Model: ${modelName}`
    : 'Model: scripted, not a language model. The generateText loop, the tools and the store are real.\n' +
        'For a real model, run scripts/demo anthropic/MODEL or scripts/demo openai/MODEL.',
);

const folder = mkdtempSync(join(tmpdir(), 'mempin-demo-'));
try {
  let number = 0;
  const playAll = (list) => list.every((scene) => play(join(folder, 'memory.db'), scene, ++number));
  const passed = playAll([...scenes, ...learning]) && (!hasLocalModel() || playAll(byMeaning));
  if (passed) console.log('\nThe store was temporary. To use mempin yourself, see docs/node.md.');
  else process.exitCode = 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
