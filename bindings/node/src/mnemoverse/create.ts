import { toolsOf } from '../ai-sdk.js';
import { browserRefusal, isBrowser } from '../browser.js';
import type { Client } from '../client.js';
import { connect } from '../connect.js';
import { type Fields, isObject } from '../encode.js';
import { MempinError } from '../error.js';
import type { HeadersOption, MemoryTool, ToolAnnotations } from '../types.js';
import { aiVersion } from './ai-version.js';
import { MnemoverseConfigError, type MnemoverseConfigErrorCode } from './errors.js';
import { type MemoryToolName, SURFACE_VERSION, VERSION } from './surface.js';

export type ToolsOption = 'all' | readonly MemoryToolName[];

/** See docs/drop-in.md. */
export interface MnemoverseToolsOptions {
  /** Left out, it is `MNEMOVERSE_API_KEY`. Present but undefined, it is refused. */
  apiKey?: string;
  /** Default: `MNEMOVERSE_API_URL`, else `DEFAULT_BASE_URL`. */
  baseUrl?: string;
  /** The pin. Present but undefined or blank, it is refused. */
  domain?: string;
  tools?: ToolsOption;
  /** Sends the requests in place of libcurl. */
  fetch?: typeof globalThis.fetch;
  /** For one request. */
  timeoutMs?: number;
  headers?: HeadersOption;
  dangerouslyAllowBrowser?: boolean;
  /** Unless it is false, a write to a room needs approval, which ai 5 cannot give. */
  roomApproval?: boolean;
}

type Tool = Omit<MemoryTool, 'needsApproval'> & {
  needsApproval?: true | NonNullable<MemoryTool['needsApproval']>;
  /** Where the AI SDK's MCP client puts them. */
  metadata?: { annotations: ToolAnnotations };
};

export interface MnemoverseTools {
  tools: Record<string, Tool>;
  /** Later calls reject. Safe to repeat. */
  close(): Promise<void>;
  surfaceVersion: string;
  version: string;
}

const LONGEST_MS = 2 ** 31 - 1;
const SPARE_MS = 30_000;
const OWNER = /^(?:user|identity|tenant|customer|owner|scope|namespace|container)_?(?:id|tags?)?$/i;

/** Undefined when no `ai` is on disk. */
function aiMajor(): number | undefined {
  const version = aiVersion();
  if (version === undefined) return undefined;
  if (/^[567]\./.test(version)) return Number.parseInt(version, 10);
  const message = `ai ${version} is installed, but these tools work with ai 5, 6 and 7`;
  throw new MempinError('incompatible_ai_versions', message);
}

function roomApprovalOn(major: number | undefined, given: unknown): boolean {
  if (given !== undefined && typeof given !== 'boolean') {
    throw new MempinError('invalid_option', '`roomApproval` must be true or false');
  }
  if (given && major === 5) {
    const message = 'ai 5 has no approval step; leave `roomApproval` out, or move to ai 6 or 7';
    throw new MempinError('invalid_option', message);
  }
  return given ?? true;
}

/** Other unknown keys are ignored, as by the vendor. Ignoring one of these would merge users. */
function refuseOwners(options: object): void {
  for (const key in options) {
    if (key !== 'account' && ('domain' in options || !OWNER.test(key))) continue;
    const message = `\`${key}\` is not an option here and would keep no users apart; use \`domain\``;
    throw new MempinError('invalid_option', message);
  }
}

const textOrNull = (value: unknown): string | null => (typeof value === 'string' ? value : null);

/**
 * The vendor takes fewer types than the core does, and no null. Any other becomes a value that the
 * core refuses too, so that the refusals keep their order.
 */
function coreOptions(options: MnemoverseToolsOptions): Fields {
  const { baseUrl, tools, fetch, timeoutMs, headers } = options;
  const unless = (isValid: boolean, value: unknown): unknown =>
    isValid || value === undefined ? value : false;
  const isTimeout = Number.isSafeInteger(timeoutMs);
  return {
    backend: 'mnemoverse',
    dangerouslyAllowBrowser: options.dangerouslyAllowBrowser,
    ...('domain' in options && { domain: textOrNull(options.domain) }),
    ...('apiKey' in options && { apiKey: textOrNull(options.apiKey) }),
    tools: Array.isArray(tools) ? Array.from(tools, textOrNull) : unless(tools === 'all', tools),
    baseUrl: unless(typeof baseUrl === 'string', baseUrl),
    timeoutMs: unless(isTimeout, timeoutMs),
    fetch: unless(fetch !== null, fetch),
    headers: unless(headers !== null, headers),
    // The vendor has no deadline for a whole call, so ours must not cut a long timeout short.
    deadlineMs: isTimeout
      ? Math.min(Math.abs(Number(timeoutMs)) + SPARE_MS, LONGEST_MS)
      : undefined,
  };
}

function toolsFor(client: Client): Record<string, Tool> {
  // The `ai` on disk may not be the one that runs them, so every host must show that it asked.
  const tools: Record<string, Tool> = toolsOf(client);
  for (const [name, tool] of Object.entries(tools)) {
    tool.metadata = { annotations: tool.annotations };
    if (client.needsApproval(name, {})) tool.needsApproval = true;
  }
  return tools;
}

function create(options: MnemoverseToolsOptions): MnemoverseTools {
  if (!isObject(options)) throw new MempinError('invalid_option', 'the options must be an object');
  // The client would refuse too, but the vendor's package puts this before every other refusal.
  if (isBrowser() && options.dangerouslyAllowBrowser !== true) throw browserRefusal();
  const roomApproval = roomApprovalOn(aiMajor(), options.roomApproval);
  refuseOwners(options);
  const client = connect({ ...coreOptions(options), roomApproval });
  return {
    tools: toolsFor(client),
    close: () => client.close(),
    surfaceVersion: SURFACE_VERSION,
    version: VERSION,
  };
}

/** Rejects with a `MnemoverseConfigError` for options that can never work. Sends nothing. */
export async function createMnemoverseTools(
  options: MnemoverseToolsOptions = {},
): Promise<MnemoverseTools> {
  try {
    return create(options);
  } catch (error) {
    if (!(error instanceof MempinError) || error.code === 'out_of_memory') throw error;
    throw new MnemoverseConfigError(error.code as MnemoverseConfigErrorCode, error.message);
  }
}
