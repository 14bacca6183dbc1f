#!/usr/bin/env node
// `npx mempin`: runs the native program as if it had been started directly.
import { spawn } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { constants as os } from 'node:os';
import { isatty } from 'node:tty';
import { explainMissing, findBinary } from './platform.js';

const FORWARDED = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const;

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

function cannotRun(cause: unknown): never {
  fail(`mempin's program cannot be run: ${cause instanceof Error ? cause.message : cause}`);
}

function supervise(program: string, args: string[]): void {
  const forward = (signal: NodeJS.Signals): void => {
    // A terminal gives Ctrl-C to both processes, and the program takes a second one as "now".
    if (signal !== 'SIGINT' || !isatty(0)) child.kill(signal);
  };
  for (const signal of FORWARDED) process.on(signal, forward);
  const child = spawn(program, args, { stdio: 'inherit' });
  child.on('error', cannotRun);
  child.on('exit', (status, signal) => {
    for (const forwarded of FORWARDED) process.off(forwarded, forward);
    // A shell's number for the signal stands in where Node ignores it, as it does SIGPIPE.
    process.exitCode = signal ? 128 + os.signals[signal] : (status ?? 1);
    if (signal) process.kill(process.pid, signal);
  });
}

const program = findBinary('mempin') ?? fail(explainMissing('program'));
const args = process.argv.slice(2);
try {
  // Node aborts when execve fails, so ask first.
  accessSync(program, constants.X_OK);
} catch (cause) {
  cannotRun(cause);
}
// From Node 22.15 the program can take this process's place.
if (process.execve) process.execve(program, [program, ...args], process.env);
else supervise(program, args);
