// The protocol's own tools: its conformance scenarios, and the inspector.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { describe, test } from 'node:test';
import { promisify } from 'node:util';
import { fromRoot, PROGRAM, Site } from './site.mjs';

const site = new Site();
const server = `${await site.serve()}/${site.key()}`;

function run(tool, ...args) {
  const options = { env: { ...site.env, NO_COLOR: '1' }, cwd: site.folder };
  return promisify(execFile)(fromRoot(`tests/node_modules/.bin/${tool}`), args, options);
}

// With how many checks each passes, since a scenario that is skipped exits with 0 too.
const EITHER = {
  'prompts-list': 2,
  'server-sse-multiple-streams': 1,
  'dns-rebinding-protection': 2,
};
const SCENARIOS = {
  '2025-11-25': {
    ...EITHER,
    'tools-list': 3,
    'server-initialize': 3,
    'server-session-lifecycle': 3,
    ping: 2,
  },
  '2026-07-28': {
    ...EITHER,
    'tools-list': 4,
    'server-stateless': 21,
    'http-header-validation': 14,
    caching: 7,
    'input-required-result-unsupported-methods': 2,
  },
};

describe('conformance', { concurrency: 2 }, () => {
  for (const [revision, scenarios] of Object.entries(SCENARIOS))
    for (const [scenario, checks] of Object.entries(scenarios))
      test(`${scenario} in ${revision}`, async () => {
        const { stdout } = await run(
          'conformance',
          'server',
          `--url=${server}/mcp`,
          `--spec-version=${revision}`,
          `--scenario=${scenario}`,
          `--expected-failures=${fromRoot('tests/mcp/baseline.yml')}`,
        );
        assert.match(stdout, new RegExp(`^Passed: ${checks}/\\d+, \\d+ failed, 0 warnings`, 'm'));
      });
});

describe('the inspector', { concurrency: 2 }, () => {
  const ALL =
    'memory_write,memory_read,memory_list_recent,memory_forget,memory_feedback,memory_graph,memory_stats,memory_list_rooms,vault_list,memory_create_room,memory_invite_to_room,memory_join_room';
  const inspect = (...args) => run('mcp-inspector', '--cli', ...args);
  const STRICT = ['--method', 'tools/list', '--strict'];

  for (const flags of [
    [`--tools=${ALL}`],
    ['--toolset=past', '--domain=ana'],
    ['--toolset=supermemory', '--domain=ana'],
  ])
    test(`finds every schema portable with ${flags[0].slice(0, 24)}`, async () => {
      const { stdout, stderr } = await inspect(PROGRAM, 'mcp', ...flags, '--', ...STRICT);
      assert.deepEqual(JSON.parse(stdout).tools, site.run('tools', ...flags).tools);
      assert.equal(stderr, '');
    });

  for (const [path, era] of [
    ['mcp', 'modern'],
    ['sse', 'legacy'],
  ])
    test(`calls a tool at /${path} in the ${era} era`, async () => {
      const call = ['--method=tools/call', '--tool-name=memory_write'];
      const args = ['--tool-arg', `content=Came by ${path}.`, `--protocol-era=${era}`];
      const { stdout } = await inspect(`${server}/${path}`, ...call, ...args);
      assert.equal(JSON.parse(stdout).structuredContent.stored, true);
    });
});
