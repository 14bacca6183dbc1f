// The vendor's names and the core's.
import type { Client } from '../client.js';
import { connect } from '../connect.js';
import { type Fault, type Fields, fieldsOf } from '../encode.js';
import { MempinError } from '../error.js';
import { PastApiError } from './error.js';

const CORE_NAMES = new Map([
  ['identity', 'domain'],
  ['apiHost', 'baseUrl'],
  ['id', 'ref'],
  ['after', 'cursor'],
  ['queryTimestamp', 'asOf'],
  ['occurredFrom', 'since'],
  ['occurredTo', 'until'],
]);
const VENDOR_NAMES = new Map(Array.from(CORE_NAMES, ([vendor, core]) => [core, vendor]));

const reworded = (message: string): string =>
  message.replace(/`(\w+)`/g, (_, name: string) => `\`${VENDOR_NAMES.get(name) ?? name}\``);

export function renamed(given: unknown, fault: Fault): Fields {
  const what = fault === 'invalid_option' ? 'the options' : 'the arguments';
  const fields: Fields = Object.create(null);
  for (const [name, value] of Object.entries(fieldsOf(given, what, fault))) {
    const vendorName = VENDOR_NAMES.get(name);
    if (vendorName) throw new MempinError(fault, `here, \`${name}\` is called \`${vendorName}\``);
    fields[CORE_NAMES.get(name) ?? name] = value;
  }
  return fields;
}

/** Takes these out of `fields`. One that is present stays so, even if undefined. */
export function take(fields: Fields, ...names: string[]): Fields {
  const taken: Fields = {};
  for (const name of names.filter((name) => name in fields)) {
    taken[name] = fields[name];
    delete fields[name];
  }
  return taken;
}

export function connectPast(options: Fields): Client {
  try {
    return connect({ ...options, backend: 'past', verbatimIds: true });
  } catch (error) {
    throw error instanceof MempinError
      ? new MempinError(error.code, reworded(error.message))
      : error;
  }
}

/** Anything else, such as a signal's reason, passes through. */
export function asApiError(error: unknown): unknown {
  if (!(error instanceof MempinError)) return error;
  const { code, message, serviceCode = code, serviceMessage, ...facts } = error;
  return new PastApiError({
    ...facts,
    code: serviceCode,
    message: reworded(message),
    debugMessage: serviceMessage,
  });
}
