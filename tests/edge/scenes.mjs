// An application's code, which the tests bundle for each runtime. A scene takes a client's options.
import { createMemory } from 'mempin';
import { createMnemoverseTools } from 'mempin/mnemoverse';
import { createPastClient, pastTools } from 'mempin/past';

// Outside a request, where Cloudflare Workers allow no timer and no random bytes.
const early = attempt(() => {
  const { tools } = createMemory({ backend: 'past', apiKey: 'made-early', domain: 'ana' });
  return Object.keys(tools);
});

let shared;

const past = (options) => createMemory({ backend: 'past', domain: 'ana', ...options });

const scenes = {
  early: () => early,
  local: () => createMemory(),
  postgres: () => createMemory({ backend: 'postgres' }),
  async pastTools({ baseUrl, ...options }) {
    const { ingest, recall } = pastTools({ ...options, apiHost: baseUrl, identity: 'ana' });
    const { stored } = await ingest.execute({ content: 'Likes tea ☕.' }, {});
    return { stored, text: (await recall.execute({ query: 'drinks' }, {})).text };
  },
  pastClient: ({ baseUrl, ...options }) =>
    createPastClient({ ...options, apiHost: baseUrl }).listAudiences(),
  async mnemoverseTools(options) {
    const { tools } = await createMnemoverseTools({ ...options, domain: 'ana' });
    return tools.memory_write.execute({ content: 'Likes tea.', domain: 'ben' }, {});
  },
  noAccount: (options) => past({ ...options, account: undefined }),
  noDomain: (options) => createMemory({ backend: 'past', ...options }).middleware(),
  async roomWrite(options) {
    const { tools } = await createMnemoverseTools(options);
    return tools.memory_write.execute({ content: 'Ships in May.', domain: 'xroom:a' }, {});
  },
  async warnings(options) {
    const warnings = [];
    const { warn } = console;
    console.warn = (message) => warnings.push(message);
    const params = { prompt: [{ role: 'user', content: 'Tea?' }] };
    for (let i = 0; i < 2; i++) await past(options).middleware().transformParams({ params });
    console.warn = warn;
    return warnings;
  },
  search: (options) => past(options).search('drinks'),
  abort(options) {
    const controller = new AbortController();
    // The mock answers this once it holds the search's request.
    fetch(`${options.baseUrl}/held`).then(() => controller.abort(new Error('left')));
    return past(options).search('drinks', { signal: controller.signal });
  },
  share(options) {
    shared ??= past(options);
    return shared.search('drinks');
  },
};

async function attempt(work) {
  try {
    return { result: await work() };
  } catch ({ code, message }) {
    return { error: { code, message } };
  }
}

export const play = (name, options) => attempt(() => scenes[name](options));

export default {
  fetch: async (request) => Response.json(await play(...(await request.json()))),
};
