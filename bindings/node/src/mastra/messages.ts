// Tells the user's messages from a run's `context` messages, which may have the same role.
import { type Message, turnsOf } from '../prompt.js';
import type { Chat } from '../recall.js';
import type { Part } from '../reply.js';

export interface Saved {
  id: string;
  role: string;
  content: { parts: Part[] };
}

export interface MessageList {
  get: { all: { db(): Saved[] } };
  makeMessageSourceChecker(): { context: Set<string> };
}

/** A prompt has no ids. Its places tell, or its texts if a processor has added or dropped some. */
export function turnsIn(prompt: Message[], list: MessageList | undefined): Chat['turns'] {
  const turns = turnsOf(prompt);
  const ids = list?.makeMessageSourceChecker().context;
  if (!list || !ids?.size) return turns;
  const saved = list.get.all.db().filter(({ role }) => role === 'user');
  const users = turns.filter(({ role }) => role === 'user');
  const given = saved.flatMap(({ id, role, content }, at) => {
    if (!ids.has(id)) return [];
    if (users.length === saved.length) return [users[at]];
    const [own] = turnsOf([{ role, content: content.parts }]);
    return [users.find(({ text }) => text === own?.text)];
  });
  return turns.map((turn) => (given.includes(turn) ? undefined : turn));
}
