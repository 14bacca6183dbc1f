// Puts the parts of a `context` into the AI SDK's prompt. See docs/prompt.md.
import type { Part } from './reply.js';

export interface Message {
  role: string;
  content: string | Part[];
}

/** In the core's spelling. */
export interface Recalled {
  text: string;
  profile: string;
  earlier: { index: number; text: string }[];
  message_index?: number;
  reasoning_from?: number;
  degraded: boolean;
}

export function textOf({ content }: Message): string {
  if (typeof content === 'string') return content;
  return content.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n');
}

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

export function withMemory(prompt: Message[], recalled: Recalled): Message[] {
  const { text, profile, earlier, message_index: index, reasoning_from: cut = 0 } = recalled;
  const blocks = new Map([...earlier, { index, text }].map((block) => [block.index, block.text]));
  const given = prompt.flatMap((message, i) => {
    const block = blocks.get(i);
    if (block) return [withText(message, block)];
    return i < cut ? withoutReasoning(message) : [message];
  });
  return profile ? withProfile(given, profile) : given;
}

/** After a failed recall the earlier blocks are missing, so the reasoning on them no longer holds. */
export const withoutMemory = (prompt: Message[]): Message[] => prompt.flatMap(withoutReasoning);

/** As past.dev's own middleware does it: one more system message, after the leading ones. */
export function withSystemBlock(prompt: Message[], block: string): Message[] {
  const at = leadingSystems(prompt);
  return [...prompt.slice(0, at), { role: 'system', content: block }, ...prompt.slice(at)];
}
