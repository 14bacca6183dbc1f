// Runs the real program, with a home and a store of its own.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { after } from 'node:test';
import { fileURLToPath } from 'node:url';

export const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const PROGRAM = process.env.MEMPIN_PROGRAM ?? fromRoot('build/mempin');

export class Site {
  folder = mkdtempSync(join(tmpdir(), 'mempin-mcp-'));
  env = {
    PATH: process.env.PATH,
    HOME: this.folder,
    MEMPIN_PATH: join(this.folder, 'store.db'),
    MNEMOVERSE_API_KEY: 'mk_live_only-for-the-mock-7f3a91c2',
    DO_NOT_TRACK: '1',
  };
  #servers = new Map();

  constructor() {
    after(async () => {
      const exits = [...this.#servers.keys()].map((url) => this.stop(url));
      await Promise.all(exits).finally(() => rmSync(this.folder, { recursive: true }));
    });
  }

  run(...args) {
    return JSON.parse(execFileSync(PROGRAM, ['--json', ...args], { env: this.env }));
  }

  key(...args) {
    return this.run('keys', 'create', ...args).key;
  }

  /** Resolves with the server's URL, once it has reported it. */
  async serve(...args) {
    const server = spawn(PROGRAM, ['--json', 'serve', '--port', '0', ...args], {
      env: this.env,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    for await (const line of createInterface(server.stdout)) {
      const { url } = JSON.parse(line);
      this.#servers.set(url, server);
      return url;
    }
    assert.fail('the server did not start');
  }

  async stop(url) {
    const server = this.#servers.get(url);
    this.#servers.delete(url);
    assert.deepEqual(await (server.kill() && once(server, 'exit')), [0, null]);
  }
}
