// MempinStore beside LangGraph's own InMemoryStore, and beside Python's MempinStore.
import '../support/frameworks.mjs';
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { createMemory } from 'mempin';
import { MempinStore } from 'mempin/langgraph';
import { invoke } from '../../examples/frameworks/langgraph.mjs';
import { seeded } from '../support/random.mjs';
import { KEY } from '../support/service.mjs';
import { newMemory, newPath, times } from '../support/stores.mjs';

const { Annotation, InMemoryStore, START, StateGraph } = await import('@langchain/langgraph');

const LABELS = ['a', 'ab', 'b/c', 'é%_'];
const KEYS = ['k', '', '.', 'a..b', 'k 2', 'K'];
const FILTERS = [
  undefined,
  {},
  { n: 2 },
  { n: { $gte: 1, $lt: 3 } },
  { n: { $in: [0, 3] } },
  { tag: { $nin: ['x'] } },
  { tag: { $ne: 'x' } },
  { tag: 'x', n: { $gt: 0 } },
];

const newStore = (options) => new MempinStore(newMemory({ domain: 'ana' }), options);
const keys = (items) => items.map((item) => item.key);
const contents = (items) =>
  items
    .flatMap((item) => (item ? JSON.stringify([item.namespace, item.key, item.value]) : []))
    .sort();

for (const seed of [0, 1, 2, 3]) {
  test(`random operations give what InMemoryStore gives, seed ${seed}`, async () => {
    const { below, pick } = seeded(seed);
    const [ours, theirs] = [newStore(), new InMemoryStore()];
    const path = (least, labels = LABELS) => times(least + below(3 - least), () => pick(labels));
    const value = () => ({
      n: below(4),
      ...pick([{}, { tag: 'x' }, { tag: 'Tea', deep: [{ a: null }] }]),
    });

    for (let round = 0; round < 60; round++) {
      const place = { namespace: path(1), key: pick(KEYS) };
      const ops = [
        {
          ...place,
          value: pick([value(), value(), null]),
          index: pick([undefined, false, ['tag']]),
        },
        place,
        { namespace: path(1), key: 'k', value: value() },
      ];
      // InMemoryStore gives out its own items, which the batch's puts then change.
      const before = contents([await theirs.get(place.namespace, place.key)]);
      await theirs.batch(ops);
      assert.deepEqual(contents(await ours.batch(ops)), before);

      const [prefix, search] = [
        path(0),
        { filter: pick(FILTERS), query: pick([undefined, 'tea']) },
      ];
      const found = await ours.search(prefix, { ...search, limit: 600 });
      assert.deepEqual(
        contents(found),
        contents(await theirs.search(prefix, { ...search, limit: 600 })),
      );
      assert.deepEqual(
        await ours.search(prefix, { ...search, offset: 1, limit: 2 }),
        found.slice(1, 3),
      );

      // InMemoryStore goes on listing a namespace that is empty.
      const fresh = new InMemoryStore();
      await fresh.batch(await theirs.search([], { limit: 600 }));
      const listing = {
        prefix: path(0, [...LABELS, '*']),
        suffix: path(0, ['a', '*']),
        maxDepth: pick([undefined, 1]),
        offset: below(2),
        limit: pick([2, 100]),
      };
      assert.deepEqual(await ours.listNamespaces(listing), await fresh.listNamespaces(listing));
    }
  });
}

test('a query ranks by meaning over the indexed fields', async () => {
  const embedder = (texts) =>
    texts.map((text) => [+/drink|oolong/.test(text), +/bicycle/.test(text), 0.1]);
  const store = new MempinStore(newMemory({ domain: 'ana', embedder }), { fields: ['text'] });
  await store.put(['notes'], 'tea', { text: 'Likes oolong.' });
  await store.put(['notes'], 'bike', { text: 'Has a bicycle.', aside: 'drink' });
  await store.put(['notes'], 'private', { text: 'A drink.' }, false);
  const found = await store.search(['notes'], { query: 'Which drink?' });
  assert.deepEqual(keys(found), ['tea', 'private', 'bike']);
  assert.deepEqual(
    found.map((item) => item.score > 0),
    [true, false, false],
  );
});

test('a path picks the texts to index', async () => {
  const memory = newMemory({ domain: 'ana' });
  const value = { a: { b: [{ c: 'one' }, { c: 'two', d: 3 }] }, e: 'four' };
  const texts = {
    'a.b[*].c': 'one\ntwo',
    'a.b[-1]': 'two',
    'a.b[1].d': '3',
    '{e, a.b[0].c}': 'four\none',
    'a.*[0].c': 'one',
    $: 'one\ntwo\nfour',
    'e.missing': '',
  };
  for (const [path, text] of Object.entries(texts)) {
    await new MempinStore(memory).put(['n'], 'k', value, [path]);
    assert.equal((await memory.get({ ref: 'langgraph/n..k' })).content, text, path);
  }
});

test("pages go past the core's own", async () => {
  const store = newStore();
  await store.batch(
    times(510, (n) => ({ namespace: ['n'], key: `${n}`, value: { text: `Tea ${n}` } })),
  );
  for (const query of [undefined, 'tea']) {
    assert.equal(new Set(keys(await store.search(['n'], { query, limit: 600 }))).size, 510);
  }
});

test('an item expires, and a read renews it', async (t) => {
  const memory = newMemory({ domain: 'ana' });
  const store = new MempinStore(memory, { ttl: { defaultTtl: 60 } });
  const end = async (key) => (await memory.get({ ref: `langgraph/n..${key}` })).expires_at;
  t.mock.timers.enable({ apis: ['Date'], now: Date.now() });
  for (const [key, ttl] of Object.entries({ gone: -1, hour: undefined, kept: null })) {
    await store.put(['n'], key, {}, undefined, { ttl });
  }
  const ends = [await end('hour')];
  const still = new MempinStore(memory, { ttl: { refreshOnRead: false } });
  for (const read of [
    () => still.search(['n']),
    () => store.get(['n'], 'hour'),
    () => store.search(['n']),
  ]) {
    t.mock.timers.tick(1000);
    await read();
    ends.push(await end('hour'));
  }
  assert.deepEqual(
    ends.map((each) => Date.parse(each) - Date.parse(ends[0])),
    [0, 0, 2000, 3000],
  );
  assert.deepEqual([await store.get(['n'], 'gone'), await end('kept')], [null, undefined]);
});

test("the manual's example keeps each run's user apart in one graph", async () => {
  process.env.MEMPIN_PATH = newPath();
  async function visit(_, { store }) {
    const seen = (await store.search([])).length;
    await store.put(['visits'], `${seen}`, {});
    return { seen };
  }
  const graph = new StateGraph(Annotation.Root({ seen: Annotation() }))
    .addNode('visit', visit)
    .addEdge(START, 'visit')
    .compile();
  const seen = [];
  for (const id of ['ana', 'ana', 'ben']) seen.push((await invoke(graph, { id }, {})).seen);
  assert.deepEqual(seen, [0, 1, 0]);
  assert.throws(() => invoke(graph, {}, {}), { code: 'invalid_domain' });
});

test('it needs a user, an own store and labels that stay in their namespace', async () => {
  const memory = newMemory();
  for (const options of [{}, { domain: undefined }, { domain: () => 'ana' }]) {
    assert.throws(() => new MempinStore(memory, options), { code: 'invalid_domain' });
  }
  for (const options of [
    { fields: 'text' },
    { ttl: 5 },
    { ttl: { defaultTtl: '5' } },
    { index: {} },
  ]) {
    assert.throws(() => newStore(options), { code: 'invalid_option' });
  }
  const hosted = createMemory({ backend: 'past', apiKey: KEY, domain: 'ana', fetch: assert.fail });
  assert.throws(() => new MempinStore(hosted), { code: 'unsupported' });
  assert.throws(() => new MempinStore({ ...memory }), /what `createMemory` returned/);

  const [ana, ben] = ['ana', 7].map((domain) => new MempinStore(memory, { domain }));
  await ana.put(['a'], 'k', {});
  for (const namespace of [['a.b'], [''], [1], 'a']) {
    const ops = [['b'], namespace].map((each) => ({ namespace: each, key: 'k', value: {} }));
    await assert.rejects(ben.batch(ops), { code: 'invalid_argument' });
  }
  assert.deepEqual([await ben.search([]), await ben.listNamespaces()], [[], []]);
});

test("Python's store and this one read each other's items", async () => {
  const path = newPath();
  const memory = createMemory({ path, domain: 'ana' });
  const value = { text: 'Likes oolong.', deep: [1.5, null, { é: true }] };
  await new MempinStore(memory).put(['notes', 'b/c'], 'a..b', value, undefined, { ttl: 5 });
  const program = `
import sys, mempin
from mempin.langgraph import MempinStore
store = MempinStore(mempin.Memory(path=sys.argv[1], domain="ana"))
[item] = store.search(("notes",), query="oolong")
store.put(("copy", *item.namespace), item.key, item.value, ttl=5)`;
  execFileSync('python', ['-c', program, path]);
  const [copy] = await new MempinStore(memory).search(['copy'], { query: 'oolong' });
  assert.deepEqual(
    [copy.namespace, copy.key, copy.value],
    [['copy', 'notes', 'b/c'], 'a..b', value],
  );
  const records = await Array.fromAsync(memory.export());
  const [ours, theirs] = records.map(({ kind, content, metadata }) => ({
    kind,
    content,
    metadata,
  }));
  assert.deepEqual(ours, theirs);
});
