// Reads LangChain's messages, and puts the parts of a `context` into them. See docs/prompt.md.
import { type Changes, type Said, withProfile } from '../recall.js';

interface Block {
  type: string;
  text?: string;
  id?: string;
}

export interface Message {
  id?: string | undefined;
  usage_metadata?: object;
  type: string;
  content: string | Block[];
  tool_calls?: { id?: string }[];
  additional_kwargs: Record<string, unknown>;
  response_metadata: Record<string, unknown>;
  lc_kwargs: object;
}

const REASONING = ['reasoning', 'thinking', 'redacted_thinking'];

/** Not `message.text`, which runs the words at the ends of two blocks together. */
export function textOf({ content }: Message, between = '\n'): string {
  if (typeof content === 'string') return content;
  return content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join(between);
}

export function turnOf(message: Message): Said | undefined {
  const { type, tool_calls: calls, additional_kwargs: more } = message;
  if (type === 'ai')
    return { role: calls?.length ? 'tool' : 'assistant', text: textOf(message, '') };
  // `lc_source` marks what the user did not type, such as a summary.
  return type === 'human' && !more.lc_source ? { role: 'user', text: textOf(message) } : undefined;
}

/** Of the message's own class. A trace shows `lc_kwargs`, so that changes too. */
function copyOf(message: Message, changed: Partial<Message>): Message {
  const lc_kwargs = { ...message.lc_kwargs, ...changed };
  return Object.assign(Object.create(Object.getPrototypeOf(message)), message, changed, {
    lc_kwargs,
  });
}

/** As a block of its own, since the application's may carry cache markers. */
function withText(message: Message, text: string): Message {
  const { content } = message;
  const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
  return copyOf(message, { content: [...blocks, { type: 'text', text }] });
}

/**
 * OpenAI's reasoning stands beside the content, with the reply's own items and their ids.
 * It refuses an item that it knows by its id, unless the item's reasoning comes too.
 */
function withoutReasoning(message: Message): Message {
  if (message.type !== 'ai') return message;
  const { content } = message;
  const { reasoning, __openai_function_call_ids__: _, ...more } = message.additional_kwargs;
  const { output: __, ...metadata } = message.response_metadata;
  const kept =
    typeof content === 'string' ? content : content.filter(({ type }) => !REASONING.includes(type));
  if (!reasoning && kept.length === content.length) return message;
  const rest = { additional_kwargs: more, response_metadata: metadata, id: undefined };
  return copyOf(message, { content: kept, ...rest });
}

export function changed(messages: Message[], { blocks, reasoningFrom }: Changes): Message[] {
  return messages.map((message, place) => {
    const block = blocks.get(place);
    if (block) return withText(message, block);
    return place < reasoningFrom ? withoutReasoning(message) : message;
  });
}

export function systemWith(system: Message, profile: string): Message {
  if (!profile) return system;
  const own = textOf(system);
  const isPlain = typeof system.content === 'string' || !own;
  return isPlain
    ? copyOf(system, { content: withProfile(own, profile) })
    : withText(system, `\n\n${profile}`);
}
