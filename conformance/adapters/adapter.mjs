// The conformance adapter for the Node package. ../README.md gives the protocol.
//
//   node adapter.mjs BUILD_FOLDER [fetch]
import Module from 'node:module';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { inspect } from 'node:util';
import { createMemory, MempinError } from 'mempin';

const [buildFolder, driver] = process.argv.slice(2);
const clients = new Map();

// The package looks for its addon in build/ alone.
const resolveFilename = Module._resolveFilename;
Module._resolveFilename = (name, ...rest) =>
  resolveFilename(
    name.endsWith('/mempin.node') ? resolve(buildFolder, 'mempin.node') : name,
    ...rest,
  );

const camel = (name) => name.replace(/_([a-z])/g, (_, letter) => letter.toUpperCase());
const snake = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const isObject = (value) => value?.constructor === Object;
const show = (value) => inspect(value, { depth: null, showHidden: true });

function respell(value, spell) {
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [spell(key), item]));
}

function open(name, options, extra) {
  const client = {};
  const given = respell(options, camel);
  if (given?.embedder) given.embedder = respell(given.embedder, camel);
  client.memory = createMemory(isObject(given) ? { ...extra(client), ...given } : given);
  clients.set(name, client);
  return { result: {}, shown: show([client.memory, client.memory.tools]) };
}

function previewing(client) {
  return {
    fetch(url, { method, body }) {
      client.controller.abort({ preview: { method, url: String(url), body: body ?? null } });
      return Promise.reject(new Error('a preview sends nothing'));
    },
  };
}

async function answer({ tools, instructions }, { ask, tool, args }) {
  if (ask === 'instructions') return { instructions };
  if (ask === 'needs_approval') {
    return { needs_approval: (await tools[tool]?.needsApproval?.(args, {})) ?? false };
  }
  return {
    tools: Object.entries(tools).map(([name, { description, inputSchema }]) => ({
      name,
      description,
      inputSchema: inputSchema.jsonSchema,
    })),
    may_need_approval: Object.keys(tools).filter((name) => tools[name].needsApproval),
  };
}

async function run(memory, { op, tool, args, approved }, signal) {
  if (tool !== undefined) return memory.call(tool, args, { approved, signal });
  const outcome = memory[camel(op)](respell(args, camel), { signal });
  if (op === 'threads') {
    const { items, more } = await outcome;
    return { items: items.map((item) => respell(item, snake)), more };
  }
  if (op !== 'export') return respell((await outcome) ?? {}, snake);
  const items = [];
  for await (const record of outcome) items.push(record);
  return { items, next_cursor: null };
}

const verbs = {
  env(name, value) {
    if (value === null) delete process.env[name];
    else process.env[name] = value;
    return { result: {} };
  },
  open: (name, options) => open(name, options, () => (driver === 'fetch' ? { fetch } : {})),
  preview: (name, options) => open(name, options, previewing),
  ask: async (name, question) => ({ result: await answer(clients.get(name).memory, question) }),
  async call(name, request) {
    const client = clients.get(name);
    client.controller = new AbortController();
    return { result: await run(client.memory, request, client.controller.signal) };
  },
  async free(name) {
    await clients.get(name).memory.close();
    clients.delete(name);
    return { result: {} };
  },
};

function describe(error) {
  if (error?.preview) return { result: error.preview };
  if (!(error instanceof MempinError)) throw error;
  const message = error.message.replace(/`\w+`/g, snake);
  return { error: { ...respell({ ...error }, snake), message }, shown: show(error) };
}

for await (const line of createInterface({ input: process.stdin })) {
  const [, verb, name, json] = line.match(/^(\S+) (\S+) (.*)$/s);
  let outcome;
  try {
    outcome = await verbs[verb](name, JSON.parse(json));
  } catch (error) {
    outcome = describe(error);
  }
  console.log(JSON.stringify(outcome));
}
