// JavaScript values to the core's JSON. JSON.stringify alone would drop or change some of them
// without a word, and a dropped option can be the pin.
import { MempinError } from './error.js';
import { camelCase, snakeCase } from './names.js';

export type Fields = Record<string, unknown>;

/** Whose fault a value is, which gives the refusal its code. */
export type Fault = 'invalid_option' | 'invalid_argument';

// Past the core's own limit, so that only a cycle or an absurd depth is stopped here.
const MAX_DEPTH = 128;
// From here on a number prints with an exponent, and no longer passes for an exact integer.
const EXPONENT_FORM = 1e21;

export const isObject = (value: unknown): value is object =>
  typeof value === 'object' && value !== null;

export const kindOf = (value: unknown): string =>
  Object.prototype.toString.call(value).slice(8, -1);

// Not by identity: Jest and node:vm have an Object.prototype of their own.
const isObjectPrototype = (layer: object): boolean =>
  Object.getPrototypeOf(layer) === null && Object.hasOwn(layer, 'isPrototypeOf');

/** Every property of `source`, read once: inherited, hidden and getter-backed ones too. */
export function fieldsOf(source: unknown, what: string, fault: Fault): Fields {
  if (kindOf(source) !== 'Object') {
    throw new MempinError(fault, `${what} must be an object, not ${kindOf(source)}`);
  }
  const fields: Fields = Object.create(null);
  for (let layer = source; layer && !isObjectPrototype(layer); ) {
    for (const key of Object.getOwnPropertyNames(layer)) {
      const isClassLink = key === 'constructor' && layer !== source;
      if (!isClassLink && !(key in fields)) fields[key] = (source as Fields)[key];
    }
    layer = Object.getPrototypeOf(layer);
  }
  return fields;
}

function toData(value: unknown, name: string, fault: Fault, depth = 0): unknown {
  const refuse = (problem: string): never => {
    throw new MempinError(fault, `\`${name}\` ${problem}`);
  };
  if (value === undefined || value === null) return null;
  if (typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'bigint') return value.toString();
  if (typeof value === 'number') {
    if (!Number.isFinite(value)) refuse('holds a number that is not finite');
    if (Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < EXPONENT_FORM) {
      refuse('holds an integer too large to be exact; pass it as a string');
    }
    return value;
  }
  if (depth > MAX_DEPTH) refuse('is nested too deeply, or contains itself');

  const inner = (item: unknown): unknown => toData(item, name, fault, depth + 1);
  const kind = kindOf(value);
  const { toJSON } = value as Fields;
  if (kind === 'Date' && Number.isNaN(Number(value))) refuse('holds an invalid Date');
  if (kind === 'URL' && (value as URL).href.startsWith('file:///') && name === 'path') {
    return decodeURIComponent((value as URL).pathname);
  }
  if (typeof toJSON === 'function') return inner(toJSON.call(value));
  if (Array.isArray(value)) return Array.from(value, inner);
  if (kind !== 'Object') refuse(`holds a value of type ${kind}, which JSON cannot carry`);

  const data: Fields = Object.create(null);
  for (const [key, item] of Object.entries(value)) {
    if (item !== undefined) data[key] = inner(item);
    // Dropping a condition would widen the filter.
    else if (name === 'where') refuse('holds undefined; give each key a value, or leave it out');
  }
  return data;
}

/** Fields as JSON data under their own names. `undefined` stays present, as null. */
function verbatim(fields: Fields, fault: Fault): Fields {
  const data: Fields = Object.create(null);
  for (const key in fields) data[key] = toData(fields[key], key, fault);
  return data;
}

/** A list of memory records. Each is read like an operation's arguments, but is not respelled. */
function records(items: unknown[], fault: Fault): Fields[] {
  return Array.from(items, (item, i) => verbatim(fieldsOf(item, `\`items[${i}]\``, fault), fault));
}

/** Options or an operation's arguments as JSON data, under the core's names. */
export function respelled(fields: Fields, fault: Fault): Fields {
  const data: Fields = Object.create(null);
  for (const key in fields) {
    if (camelCase(key) !== key) {
      throw new MempinError(fault, `in Node, \`${key}\` is spelled \`${camelCase(key)}\``);
    }
    const value = fields[key];
    data[snakeCase(key)] =
      key === 'items' && Array.isArray(value) ? records(value, fault) : toData(value, key, fault);
  }
  return data;
}

/** A tool's arguments as text, the form in which the core answers any flaw with a tool error. */
export function toolArguments(args: unknown): string {
  if (typeof args === 'string') return args;
  const fault = 'invalid_argument';
  return JSON.stringify(
    kindOf(args) === 'Object'
      ? verbatim(fieldsOf(args, 'the arguments', fault), fault)
      : toData(args, 'arguments', fault),
  );
}
