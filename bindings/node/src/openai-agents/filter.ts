// Recall as a run's input filter.

import { fieldsOf } from '../encode.js';
import { MempinError } from '../error.js';
import type { OfHost } from '../host.js';
import { clientOf } from '../memory.js';
import { Recall, withProfile } from '../recall.js';
import type { Memory, RecallOptions } from '../types.js';
import { change, type Item, turnOf } from './items.js';

interface ModelInput {
  input: OfHost[];
  instructions?: string;
}

export type InputFilter = (call: {
  modelData: OfHost;
  agent: OfHost;
  context: OfHost;
}) => ModelInput | Promise<ModelInput>;

const OF_SESSION = ['capture', 'beforeCapture', 'learn', 'waitUntil'] as const;

/** A function as `domain` or `thread` is given the run's `context`. */
export interface FilterOptions<Context>
  extends Omit<RecallOptions<Context>, (typeof OF_SESSION)[number]> {
  /** A run has one filter, so pass yours here. It runs first, and the query comes from its result. */
  filter?: InputFilter | undefined;
}

/** For a run's `callModelInputFilter`. Adds the profile and the recall blocks to each call. */
export function recall<Context = OfHost>(
  memory: Memory,
  options: FilterOptions<Context> = {},
): InputFilter {
  const { filter, ...rest } = fieldsOf(options, 'the options', 'invalid_option');
  if (filter && typeof filter !== 'function') {
    throw new MempinError('invalid_option', '`filter` must be a function');
  }
  for (const name of OF_SESSION.filter((each) => each in rest)) {
    const message = `a filter never sees the answer, so \`${name}\` is for a MempinSession to do`;
    throw new MempinError('invalid_option', message);
  }
  const recaller = new Recall(clientOf(memory), rest);

  return async (call) => {
    const copies = new Set<Item>(call.modelData.input);
    const given: ModelInput = filter ? await (filter as InputFilter)(call) : call.modelData;
    // Only the SDK's copies may be changed: an item that the filter added may serve other users too.
    const items: Item[] = given.input.map((item) => (copies.has(item) ? item : { ...item }));
    const changes = await recaller.changes({ turns: items.map(turnOf), context: call.context });
    const own = given.instructions ?? call.modelData.instructions;
    const instructions = changes.profile ? withProfile(own, changes.profile) : own;
    return { input: change(items, changes), instructions };
  };
}
