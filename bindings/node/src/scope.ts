// Whose memory and which chat a run has. An option names them, or finds them in the run's context.
import type { Client } from './client.js';
import { type Fields, fieldsOf } from './encode.js';
import { MempinError } from './error.js';

/** Stands for any user while options are checked. */
export const ANY_DOMAIN = 'general';

/** The option's value for one run. */
export function resolved(name: 'domain' | 'thread', option: unknown, context: unknown): unknown {
  if (typeof option !== 'function') return option;
  try {
    return option(context);
  } catch (cause) {
    if (cause instanceof MempinError) throw cause;
    const code = name === 'domain' ? 'invalid_domain' : 'invalid_option';
    throw new MempinError(code, `\`${name}\` threw; was the run given its context?`, { cause });
  }
}

/** A `domain` that is present but undefined stays so, for the core to refuse. */
export const domainArgument = (options: Fields, context: unknown): Fields =>
  'domain' in options ? { domain: resolved('domain', options.domain, context) } : {};

/** The same for checking options, with a name in place of a function, which needs a run. */
export const domainForChecking = (options: Fields): Fields =>
  typeof options.domain === 'function'
    ? { domain: ANY_DOMAIN }
    : domainArgument(options, undefined);

/** Refuses now a memory that all users would share, or a backend that cannot do `op`. */
export function checkScope(client: Client, options: Fields, op: string, args: Fields): void {
  client.checkAsOptions('context', domainForChecking(options), undefined);
  client.ask({
    ask: 'admit',
    op,
    args: { ...args, ...(!client.isPinned && { domain: ANY_DOMAIN }) },
  });
}

/** Refuses a stray name, since a misspelt `domain` would otherwise be ignored. */
export function optionsOf(given: unknown, ...names: string[]): Fields {
  const options = fieldsOf(given, 'the options', 'invalid_option');
  const stray = Object.keys(options).find((name) => !names.includes(name));
  if (stray) throw new MempinError('invalid_option', `\`${stray}\` is not an option here`);
  return options;
}
