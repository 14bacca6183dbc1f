/** Of a message, a reply or a stream. */
export interface Part {
  type: string;
  text?: string;
  delta?: string;
  providerExecuted?: boolean;
  providerOptions?: Record<string, Record<string, unknown>>;
  /** Bare in ai 5. */
  finishReason?: string | { unified: string };
}

/** What one model call said, gathered part by part. */
export class Reply {
  text = '';
  reason: string | undefined;
  #callsTools = false;
  #hasError = false;

  /** From the result of `doGenerate`. */
  static of(result: { content: readonly object[]; finishReason: unknown }): Reply {
    const reply = new Reply();
    const finish = { type: 'finish', finishReason: result.finishReason };
    for (const part of [...result.content, finish]) reply.add(part as Part);
    return reply;
  }

  add(part: Part): void {
    const { type, finishReason: reason } = part;
    if (type === 'text') this.text += part.text;
    else if (type === 'text-delta') this.text += part.delta;
    else if (type === 'tool-call') this.#callsTools ||= !part.providerExecuted;
    else if (type === 'error') this.#hasError = true;
    else if (type === 'finish') this.reason = typeof reason === 'object' ? reason.unified : reason;
  }

  get failed(): boolean {
    return this.#hasError || this.reason === undefined || this.reason === 'error';
  }

  /** Providers end a stream that was cut off with the reason `other` or `unknown`. */
  get finalAnswer(): string | undefined {
    const isFinal = !this.#callsTools && (this.reason === 'stop' || this.reason === 'length');
    return isFinal ? this.text : undefined;
  }
}
