import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { createMemory } from 'mempin';
import { createPastClient, PastApiError, pastRecallMiddleware, pastTools } from 'mempin/past';
import { hosts, promptsOf, shownTo, use } from './support/hosts.mjs';
import { json, KEY, past, recalled, serve } from './support/service.mjs';

const at = ({ url }, more) => ({ apiKey: KEY, apiHost: url, ...more });
const bodies = ({ requests }) => requests.map(({ body }) => body);
const broke = () =>
  json(402, { code: 'out-of-credits', debugMessage: 'none left' }, { 'X-Request-Id': 'req_1' });

function isOutOfCredits(error) {
  assert.ok(error instanceof PastApiError);
  assert.deepEqual(
    [error.name, error.code, error.status, error.debugMessage, error.requestId],
    ['PastApiError', 'out-of-credits', 402, 'none left', 'req_1'],
  );
  return true;
}

for (const { major, ai, model: modelOf, loops } of hosts) {
  for (const [mode, loop] of Object.entries(loops)) {
    describe(`mempin/past on ai ${major}, ${mode}`, () => {
      const steps = [use('ingest', { content: 'Likes tea.' }), use('recall', { query: 'tea' })];
      async function play(options) {
        const model = modelOf(...steps, 'Done.');
        const tools = pastTools({ identity: 'ana', ...options });
        const result = await loop({ model, tools, stopWhen: ai.stepCountIs(3), prompt: 'Hi.' });
        assert.equal(result.text, 'Done.');
        return { shown: shownTo(model), steps: result.steps };
      }

      test('the tools ingest and recall', async (t) => {
        const service = await serve(t, past);
        const metadata = { plan: 'platinum' };
        const { shown, steps } = await play(at(service, { metadata, level: 'high' }));
        const [{ id, timestamp, audience, ...ingested }, asked] = bodies(service);
        const content = 'Likes tea.';
        assert.match(audience, /^mempin-/);
        assert.deepEqual(ingested, { content, identity: 'ana', metadata, idempotencyKey: id });
        assert.deepEqual(asked, { query: 'tea', identity: 'ana', limit: 10, level: 'high' });
        assert.equal(steps[0].toolResults[0].output.sourceId, id);
        assert.equal(steps[1].toolResults[0].output.results[0].content, content);
        assert.match(shown[1].value, /^1\. .*Likes tea\.\n2\. .*superseded/m);
        assert.doesNotMatch(shown[1].value, /platinum/);
      });

      test('an API error is a tool error, and the loop goes on', async (t) => {
        const { shown, steps } = await play(at(await serve(t, broke)));
        isOutOfCredits(steps[0].content.find(({ type }) => type === 'tool-error').error);
        assert.equal(shown[1].type, 'error-text');
        assert.match(shown[1].value, /out-of-credits/);
      });

      test('the middleware recalls, and reports a failure', async (t) => {
        const services = [await serve(t, past), await serve(t, broke)];
        const errors = [];
        const model = modelOf('Done.', 'Done.');
        for (const service of services) {
          const onError = (error) => errors.push(error);
          const middleware = pastRecallMiddleware(at(service, { identity: 'ana', onError }));
          await loop({ model: ai.wrapLanguageModel({ model, middleware }), prompt: 'Tea?' });
        }
        assert.deepEqual(bodies(services[0]), [
          { query: 'Tea?', identity: 'ana', limit: 5, maxTokens: 1000 },
        ]);
        const [helped, unhelped] = promptsOf(model);
        assert.match(helped[0].content, /Likes tea/);
        assert.deepEqual([unhelped.length, errors.map(isOutOfCredits)], [1, [true]]);
      });
    });
  }
}

describe('pastTools', () => {
  test('takes descriptions and JSON output', async (t) => {
    const service = await serve(t, past);
    const options = { modelOutput: 'json', descriptions: { recall: 'Look.' } };
    const { recall, ingest } = pastTools(at(service, { identity: 'ana', ...options }));
    assert.equal(recall.description, 'Look.');
    const output = JSON.parse(JSON.stringify(await recall.execute({ query: 'tea' })));
    const expected = structuredClone(recalled);
    for (const { sources } of expected.results) delete sources[0].metadata;
    assert.deepEqual(JSON.parse(recall.toModelOutput(output).value), expected);
    assert.doesNotMatch(JSON.stringify(output), /platinum/);
    assert.doesNotMatch(recall.toModelOutput(recalled).value, /platinum/);
    const { text } = await ingest.execute({ content: 'tea' });
    assert.deepEqual(JSON.parse(text), past(service.requests[1]));
    await assert.rejects(ingest.execute({}), { name: 'PastApiError', message: /content/ });
  });

  test("keeps the service's `pending`", async (t) => {
    const pending = { ingestions: 1, dataPoints: 2, since: recalled.asOf, message: 'Wait.' };
    const service = await serve(t, () => ({ ...recalled, pending }));
    const recall = (modelOutput) =>
      pastTools(at(service, { identity: 'ana', modelOutput })).recall.execute({ query: 'tea' });
    assert.deepEqual((await recall('text')).pending, pending);
    assert.deepEqual(JSON.parse((await recall('json')).text).pending, pending);
    const memory = createMemory({ backend: 'past', apiKey: KEY, baseUrl: service.url });
    assert.equal((await memory.search('tea')).pending, true);
  });

  test('the tools have a title and annotations', () => {
    const { recall, ingest } = pastTools({ apiKey: KEY, identity: 'ana' });
    for (const { title } of [recall, ingest]) assert.match(title, /\w/);
    assert.deepEqual(
      [recall, ingest].map(({ annotations }) => annotations.readOnlyHint),
      [true, false],
    );
  });

  test("refusals use the vendor's names", () => {
    const options = at({ url: 'https://unused.invalid' });
    for (const make of [pastTools, pastRecallMiddleware]) {
      for (const more of [{}, { identity: undefined }, { identity: ' ' }]) {
        const refusal = { code: 'invalid_domain', message: /`identity`/ };
        assert.throws(() => make({ ...options, ...more }), refusal);
      }
      assert.throws(() => make({ ...options, identity: 'ana', apiHost: 'ftp://a' }), /`apiHost`/);
      assert.throws(() => make({ ...options, identity: 'ana', audiance: 'team' }), /audiance/);
    }
  });
});

describe('createPastClient', () => {
  const time = '2026-01-02T03:04:05Z';

  test("sends the caller's fields, and gives the service's answers", async (t) => {
    const service = await serve(t, past);
    const client = createPastClient(at(service));
    const ingest = {
      content: 'Likes tea.',
      identity: 'ana',
      id: 'note 1',
      audience: 'team',
      timestamp: time,
      label: 'Drinks',
      metadata: { via_api: true },
      idempotencyKey: 'k1',
    };
    const recall = {
      query: 'tea',
      identity: 'ben',
      limit: 3,
      maxTokens: 50,
      queryTimestamp: time,
      occurredFrom: time,
      occurredTo: time,
      sort: 'chronological',
    };
    assert.deepEqual(await client.ingest(ingest), past({ url: '/api/v1/ingest', body: ingest }));
    assert.deepEqual(await client.recall(recall), recalled);
    await client.ingest({ content: 'Open on Mondays.', id: 'hours', audience: 'project' });
    assert.deepEqual(bodies(service), [
      ingest,
      recall,
      { content: 'Open on Mondays.', id: 'hours', audience: 'project' },
    ]);

    assert.deepEqual((await client.deleteDataPoint('note 1')).ids, ['note 1']);
    assert.deepEqual(await client.listAudiences(), { audiences: [{ slug: 'project' }] });
    assert.equal((await client.listIdentities({ limit: 2, after: 'c&1' })).endCursor, 'c2');
    assert.equal(service.requests.at(-1).url, '/api/v1/identities?limit=2&after=c%261');
    await assert.rejects(client.recall({ query: 'tea' }), /`identity`/);
  });

  test('each identity writes to an audience of its own, unless `private` is false', async (t) => {
    const service = await serve(t, past);
    const content = 'Likes tea.';
    const client = createPastClient(at(service, { private: undefined }));
    for (const more of [{}, { audience: undefined }, { identity: undefined, audience: 'team' }]) {
      await assert.rejects(client.ingest({ content, ...more }), { code: 'invalid_domain' });
    }
    await client.ingest({ content, identity: 'ana' });
    await client.ingest({ content, identity: 'ben', audience: undefined });
    await createPastClient(at(service, { private: false })).ingest({ content });
    const [ana, ben, shared] = bodies(service).map(({ audience }) => audience);
    for (const audience of [ana, ben]) assert.match(audience, /^mempin-/);
    assert.notEqual(ana, ben);
    assert.equal(shared, undefined);
  });

  test('a failure is a PastApiError, an unknown id included', async (t) => {
    const missing = json(404, { code: 'data-point-not-found' }, { 'X-Request-Id': 'req_2' });
    const service = await serve(t, ({ method }) => (method === 'DELETE' ? missing : broke()));
    const client = createPastClient(at(service));
    await assert.rejects(client.recall({ query: 'tea', identity: 'ana' }), isOutOfCredits);
    await assert.rejects(client.deleteDataPoint('gone'), {
      name: 'PastApiError',
      code: 'data-point-not-found',
      status: 404,
      requestId: 'req_2',
    });
  });

  test('the environment is read at creation', async () => {
    const sent = [];
    const fetch = (url, { headers }) =>
      sent.push([url, headers.Authorization]) && Response.json(recalled);
    process.env.PAST_API_KEY = KEY;
    delete process.env.PAST_API_HOST;
    const client = createPastClient({ fetch });
    Object.assign(process.env, { PAST_API_KEY: 'other', PAST_API_HOST: 'https://unused.invalid' });
    await client.recall({ query: 'tea', identity: 'ana' });
    assert.deepEqual(sent, [['https://api.past.dev/api/v1/recall', `Bearer ${KEY}`]]);
  });
});

describe('capture, where ids are project-wide', () => {
  const prompt = [{ role: 'user', content: [{ type: 'text', text: 'I have moved.' }] }];
  const capturing = (service, identity) =>
    pastRecallMiddleware(at(service, { identity, capture: true }));
  const turn = (middleware) =>
    middleware.wrapGenerate({
      params: { prompt },
      doGenerate: async () => ({ content: [], finishReason: 'tool-calls' }),
    });

  test('two users who say the same do not replace each other', async (t) => {
    const service = await serve(t, past);
    for (const identity of ['ana', 'ben', 'ana']) await turn(capturing(service, identity));
    const [ana, ben, again] = bodies(service).map(({ id }) => id);
    assert.notEqual(ana, ben);
    assert.equal(ana, again);
  });

  test('a captured message is not recalled for itself', async (t) => {
    const service = await serve(t, (request) => {
      if (request.url !== '/api/v1/recall') return past(request);
      const [{ id, content }] = bodies(service);
      return { results: [{ content, sources: [{ sourceId: id }] }] };
    });
    const middleware = capturing(service, 'ana');
    await turn(middleware);
    assert.deepEqual(await middleware.transformParams({ params: { prompt } }), { prompt });
    assert.equal(service.requests.length, 2);
  });
});
