// What a final event may carry beside its result: docs/c-api.md.
import type { Fields } from './encode.js';
import type { CoreEvent } from './events.js';
import { warnOnce } from './warnings.js';

const pending = new Set<string>();
let last: Promise<unknown> = Promise.resolve();

/** Follow-ups run one after another, and keep the process alive as any call does. */
export function handleNotices(
  event: CoreEvent,
  submit: (request: Fields) => Promise<unknown>,
): void {
  if (event.warning) warnOnce(event.warning);
  if (!event.follow_up || pending.has(event.follow_up.key)) return;
  const { key, request } = event.follow_up;
  pending.add(key);
  last = last
    .then(() => submit(request))
    .catch((error: Error) => warnOnce(error.message))
    .finally(() => pending.delete(key));
}
