import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { inspect } from 'node:util';
import { runInNewContext } from 'node:vm';
import { createMemory, MempinError } from 'mempin';
import { createMnemoverseTools } from 'mempin/mnemoverse';
import { createPastClient, pastRecallMiddleware, pastTools } from 'mempin/past';
import { contents, newFolder, newMemory, newPath, stored } from './support/stores.mjs';

const roundTrip = async (memory, args) => memory.get((await memory.write(args)).id);

describe('the pin is never lost or changed', () => {
  for (const domain of [undefined, null, '', ' ', 'a\0b', 'ana\ud83c']) {
    test(`the domain ${inspect(domain)} is refused everywhere`, async () => {
      const refusal = { code: 'invalid_domain' };
      assert.throws(() => newMemory({ domain }), refusal);
      const memory = newMemory();
      await assert.rejects(memory.search({ query: 'tea', domain }), refusal);
      await assert.rejects(memory.writeMany({ items: [{ content: 'tea', domain }] }), refusal);
      await assert.rejects(Array.fromAsync(memory.export({ domain })), refusal);
    });
  }

  test("a missing tenant's id is refused, however the client is made", async () => {
    const refusal = { code: 'invalid_option', message: /`account`/ };
    for (const account of [undefined, null]) {
      const options = { account, apiKey: 'unused-key' };
      assert.throws(() => newMemory({ account }), refusal);
      assert.throws(() => createMemory(Object.create({ account })), refusal);
      await assert.rejects(createMnemoverseTools({ ...options, domain: 'ana' }), refusal);
      for (const make of [createPastClient, pastTools, pastRecallMiddleware]) {
        assert.throws(() => make({ ...options, identity: 'ana' }), refusal);
      }
    }
  });

  test('console.log shows where the memories are, and no URL or key', async () => {
    const shown = (options) => inspect(createMemory(options), { breakLength: Infinity });
    const path = join(process.cwd(), 'a.db');
    assert.equal(
      shown({ path: 'a.db', domain: 7 }),
      `Memory { backend: 'local', path: '${path}', domain: '7' }`,
    );
    assert.equal(
      shown({ backend: 'postgres', url: 'postgres://a:b@unused.invalid/c', account: 'acme' }),
      "Memory { backend: 'postgres', account: 'acme' }",
    );
    assert.equal(shown({ backend: 'past', apiKey: 'unused-key' }), "Memory { backend: 'past' }");
  });

  test('a value that is no id is refused', () => {
    const values = [
      Number.NaN,
      2 ** 53,
      1e21,
      1.5,
      true,
      {},
      () => 'ana',
      Symbol(),
      Promise.resolve('ana'),
    ];
    for (const domain of values)
      assert.throws(() => newMemory({ domain }), MempinError, inspect(domain));
  });

  test('an integer is its decimal text, and 0 is a pin', async () => {
    for (const [domain, text] of [
      [7, '7'],
      [0, '0'],
      [2n ** 64n, '18446744073709551616'],
      [{ toJSON: () => 'id-1' }, 'id-1'],
    ]) {
      assert.equal((await roundTrip(newMemory({ domain }), 'tea')).domain, text);
    }
  });

  test('options count however the object holds them', async () => {
    class Options {
      path = ':memory:';
      #user = 'ana';
      get domain() {
        return this.#user;
      }
    }
    const plain = { path: ':memory:', domain: 'ana' };
    for (const options of [
      new Options(),
      Object.create(plain),
      Object.create(Object.assign(Object.create(null), plain)),
      Object.defineProperty({ path: ':memory:' }, 'domain', { value: 'ana' }),
      runInNewContext(`(${JSON.stringify(plain)})`),
    ]) {
      assert.equal((await roundTrip(createMemory(options), 'tea')).domain, 'ana');
    }
  });

  test('options that are not an object are refused', () => {
    const hidden = { domain: 'ana', toJSON: () => ({}) };
    for (const options of [
      null,
      'ana',
      [],
      new Map([['domain', 'ana']]),
      Promise.resolve({}),
      hidden,
    ]) {
      assert.throws(() => createMemory(options), { code: 'invalid_option' });
    }
  });

  test('changing the options later changes nothing', async () => {
    const options = { path: newPath(), domain: 'ana' };
    const memory = createMemory(options);
    options.domain = 'ben';
    assert.equal((await roundTrip(memory, 'tea')).domain, 'ana');
  });
});

describe('text', () => {
  test('comes back whole', async () => {
    const memory = newMemory();
    for (const content of [
      '請求書 🎁 "crème" \\ \u2028\n[1234567890123456789]',
      `${'é"\\'.repeat(250_000)} :12345678901234567 tailword`,
    ]) {
      assert.equal((await roundTrip(memory, content)).content, content);
    }
    assert.equal((await memory.search('tailword')).items.length, 1);
  });

  test('half a surrogate pair becomes U+FFFD, under a pin and through a tool too', async () => {
    const memory = newMemory({ domain: 'ana' });
    await memory.write('gift wrap \ud83c please');
    await memory.call('memory_write', { content: 'gift card \udf81' });
    assert.deepEqual(contents(await memory.search('gift')).sort(), [
      'gift card \ufffd',
      'gift wrap \ufffd please',
    ]);
  });

  test('NUL is refused, never cut at', async () => {
    const memory = newMemory();
    await assert.rejects(memory.write('alpha\0\0omega'), {
      code: 'invalid_argument',
      message: /NUL/,
    });
    assert.equal((await memory.call('memory_write', { content: 'alpha\0omega' })).isError, true);
    assert.deepEqual(await stored(memory), []);
  });

  test('too much is refused', async () => {
    for (const size of [2 ** 20 + 1, 2 ** 25 + 1]) {
      await assert.rejects(newMemory().write('x'.repeat(size)), { code: 'too_large' });
    }
  });
});

describe('other values', () => {
  test('a Date is its time, a bigint its digits, and undefined is left out', async () => {
    const timestamp = new Date('2025-03-01T10:00:00.250Z');
    const memory = newMemory();
    const metadata = {
      at: timestamp,
      big: 2n ** 64n,
      gone: undefined,
      far: 1e300,
      ['__proto__']: 1,
    };
    const record = await roundTrip(memory, {
      content: 'tea',
      timestamp,
      label: undefined,
      metadata,
    });
    assert.deepEqual(new Date(record.timestamp), timestamp);
    assert.deepEqual(record.metadata, {
      at: timestamp.toISOString(),
      big: '18446744073709551616',
      far: 1e300,
      ['__proto__']: 1,
    });
    assert.deepEqual(contents(await memory.recent({ since: new Date(+timestamp + 1) })), []);
  });

  test('what JSON would change is refused, by name', async () => {
    const cycle = {};
    cycle.self = cycle;
    const memory = newMemory();
    for (const value of [
      Number.NaN,
      -Infinity,
      2 ** 60,
      new Date('never'),
      new Set([1]),
      () => 1,
      cycle,
    ]) {
      await assert.rejects(memory.write({ content: 'tea', metadata: { list: [value] } }), {
        code: 'invalid_argument',
        message: /`metadata`/,
      });
    }
    await assert.rejects(memory.recent({ since: new Date('never') }), { message: /`since`/ });
  });

  test('a file URL stays a URL everywhere but in `path`', async () => {
    const url = new URL('file:///a%20b%ff?x=1#y');
    assert.equal((await roundTrip(newMemory(), { content: url })).content, url.href);
  });

  test('long digits among millions of escapes come back as they were', async () => {
    const memory = newMemory();
    const content = `tea ,9007199254740993, ${'"'.repeat(1_000_000)}\\`;
    for (const ref of ['a', 'b', 'c', 'd']) await memory.write({ content, ref });
    const { items } = await memory.search({ query: 'tea' });
    assert.equal(items.filter((item) => item.content === content).length, 4);
  });

  test('a 64-bit integer that another language stored is not rounded', async () => {
    const path = join(newFolder(), 'notes.jsonl');
    writeFileSync(
      path,
      '{"content":"tea","metadata":{"id":9007199254740993,"safe":9007199254740991}}',
    );
    const memory = newMemory();
    await memory.import({ path });
    assert.deepEqual((await memory.recent()).items[0].metadata, {
      id: '9007199254740993',
      safe: 9007199254740991,
    });
  });
});
