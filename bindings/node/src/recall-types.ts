// The options that the adapters share. See docs/recall.md.
import type { Line, RecallLimits } from './api.gen.js';
import type { MempinError } from './error.js';
import type { Domain } from './values.js';

/** A message's text without attachments. */
export interface Turn {
  role: 'user' | 'assistant';
  text: string;
}

export interface RecallReport {
  /** What was searched for, redacted. Empty if nothing was. */
  query: string;
  /** Of the new block. */
  lines: Line[];
  profileLines: Line[];
  /** The time that the recall took. */
  ms: number;
}

/** Finds the user's id in what the application gave to a run. With none, no memory is reached. */
export type DomainOf<Context> = (context: Context) => Domain | null | undefined;

export interface ToolsOptions<Context> {
  /** Pins each call to its run's user. The memory itself must have no pin. */
  domain?: DomainOf<Context>;
}

type Screened = string | false | null | undefined;

export interface CaptureOptions<Context, Failure = MempinError> {
  /** Whose memory it is, if there is no pin. */
  domain?: Domain | DomainOf<Context>;
  /** Told of each failure to recall or capture, in place of a warning. What it throws is ignored. */
  onError?: ((error: Failure) => unknown) | undefined;
  /** For one recall, or one capture. Default: 3,000. */
  deadlineMs?: number | undefined;
  /** Gives the text to store of a turn. With anything else, the turn is not stored. */
  beforeCapture?: ((turn: Turn) => Screened | PromiseLike<Screened>) | undefined;
  /** Captures, and extracts facts with the chat's model, unless the memory has an `extractor`. */
  learn?: boolean | undefined;
  /** Is handed the extraction, which no answer waits for, on a host that would freeze it. */
  waitUntil?: ((work: Promise<void>) => unknown) | undefined;
}

export interface RecallOptions<Context, Failure = MempinError>
  extends CaptureOptions<Context, Failure>,
    Omit<RecallLimits, 'domain'> {
  /** Your id of the chat, or a function like `domain`. See docs/threads.md. */
  thread?: string | ((context: Context) => string | undefined) | undefined;
  /** Told what each recall found. It is not awaited, and what it throws is ignored. */
  onRecall?: ((report: RecallReport) => unknown) | undefined;
  /** A failure to recall fails the model call. By default the model answers without memory. */
  required?: boolean | undefined;
  /** Stores each user turn and final answer, once. */
  capture?: boolean | undefined;
}
