// Puts the parts of a `context` into the AI SDK's prompt, which is Mastra's too. See docs/prompt.md.
import type { Changes, Said } from './recall.js';
import type { Part } from './reply.js';

export interface Message {
  role: string;
  content: string | Part[];
}

function textOf({ content }: Message): string {
  if (typeof content === 'string') return content;
  return content.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n');
}

export const turnsOf = (prompt: Message[]): Said[] =>
  prompt.map((message) => ({ role: message.role, text: textOf(message) }));

function withText(message: Message, text: string): Message {
  const { content } = message;
  const parts = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
  return { ...message, content: [...parts, { type: 'text', text }] };
}

/** OpenAI refuses an item that it knows by its id, unless the item's reasoning comes too. */
function withoutItemId(part: Part): Part {
  if (!part.providerOptions || part.providerExecuted) return part;
  const entries = Object.entries(part.providerOptions);
  const kept = entries.map(([provider, { itemId: _, ...options }]) => [provider, options]);
  return { ...part, providerOptions: Object.fromEntries(kept) };
}

function withoutReasoning(message: Message): Message[] {
  if (message.role !== 'assistant' || typeof message.content === 'string') return [message];
  const kept = message.content.filter((part) => !part.type.startsWith('reasoning'));
  if (kept.length === message.content.length) return [message];
  return kept.length ? [{ ...message, content: kept.map(withoutItemId) }] : [];
}

const leadingSystems = (prompt: Message[]): number =>
  [...prompt, undefined].findIndex((message) => message?.role !== 'system');

/** Strict servers refuse a second system message. */
function withProfile(prompt: Message[], profile: string): Message[] {
  const at = leadingSystems(prompt) - 1;
  const system = prompt[at];
  if (!system) return [{ role: 'system', content: profile }, ...prompt];
  return prompt.map((each, i) =>
    i === at ? { ...system, content: `${system.content}\n\n${profile}` } : each,
  );
}

export function withMemory(prompt: Message[], changes: Changes): Message[] {
  const { profile, blocks, reasoningFrom } = changes;
  const given = prompt.flatMap((message, i) => {
    const block = blocks.get(i);
    if (block) return [withText(message, block)];
    return i < reasoningFrom ? withoutReasoning(message) : [message];
  });
  return profile ? withProfile(given, profile) : given;
}

/** As past.dev's own middleware does it: one more system message, after the leading ones. */
export function withSystemBlock(prompt: Message[], block: string): Message[] {
  const at = leadingSystems(prompt);
  return [...prompt.slice(0, at), { role: 'system', content: block }, ...prompt.slice(at)];
}
