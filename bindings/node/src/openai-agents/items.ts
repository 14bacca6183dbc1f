// Reads the SDK's items, and puts the blocks of a `context` into them. See docs/prompt.md.
import type { Changes, Said } from '../recall.js';

interface Part {
  type: string;
  text?: string;
}

export interface Item {
  type?: string;
  id?: string;
  role?: string;
  content?: string | Part[];
}

const partsOf = ({ content = [] }: Item): Part[] =>
  typeof content === 'string' ? [{ type: 'input_text', text: content }] : content;

export function textOf(item: Item): string {
  const texts = partsOf(item).filter(({ type }) => type === 'input_text' || type === 'output_text');
  return texts.map(({ text }) => text).join(item.role === 'user' ? '\n' : '');
}

/** The user's own parts, if a recall block follows them. The SDK saves what a filter has added. */
function ownParts({ role, content }: Item): Part[] | undefined {
  if (role !== 'user' || !Array.isArray(content) || content.length < 2) return undefined;
  const last = content.at(-1)?.text;
  const isBlock = last?.startsWith('<memories>\n') && last.endsWith('\n</memories>');
  return isBlock ? content.slice(0, -1) : undefined;
}

export function withoutBlock(item: Item): Item {
  const content = ownParts(item);
  return content ? { ...item, content } : item;
}

export function turnOf(item: Item): Said | undefined {
  const { role, type } = item;
  if (role === 'user' || role === 'assistant') return { role, text: textOf(withoutBlock(item)) };
  return type?.endsWith('_call') ? { role: 'tool', text: '' } : undefined;
}

/**
 * Changes the items in place, since the SDK tells by their identity which to save to the session.
 * A saved block is replaced, so that what has been forgotten since is not given again.
 */
export function change(items: Item[], { blocks, reasoningFrom }: Changes): Item[] {
  const kept = [];
  let hasLostReasoning = false;
  for (const [place, item] of items.entries()) {
    if (place >= reasoningFrom || item.role === 'user') hasLostReasoning = false;
    if (place < reasoningFrom && item.type === 'reasoning') {
      hasLostReasoning = true;
      continue;
    }
    // OpenAI refuses an item that it knows by its id, unless the item's reasoning comes too.
    if (hasLostReasoning && (item.role || item.type === 'function_call')) delete item.id;
    const [own, text] = [ownParts(item), blocks.get(place)];
    if (text) item.content = [...(own ?? partsOf(item)), { type: 'input_text', text }];
    else if (own) item.content = own;
    kept.push(item);
  }
  return kept;
}
