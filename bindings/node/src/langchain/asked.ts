// Whether the user's last message reached a model, as one that a guard blocked has not.
import { type Message, turnOf } from './messages.js';

/** A run that fails never removes its id, so only the latest are kept. */
const MOST_KEPT = 10_000;

const lastAsked = (messages: Message[]): number =>
  messages.findLastIndex((message) => turnOf(message)?.role === 'user');

/** It is kept in the process, since a key in the graph's state would need a schema library. */
export class Asked {
  readonly #ids = new Set<string | undefined>();

  add(messages: Message[]): void {
    this.#ids.add(messages[lastAsked(messages)]?.id);
    if (this.#ids.size > MOST_KEPT) this.#ids.delete(this.#ids.values().next().value);
  }

  /** If another process began the run, the model's own messages show it. */
  take(messages: Message[]): boolean {
    const at = lastAsked(messages);
    const isModels = (each: Message) => each.usage_metadata || each.tool_calls?.length;
    return at >= 0 && (this.#ids.delete(messages[at]?.id) || messages.slice(at).some(isModels));
  }
}
