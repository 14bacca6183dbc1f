// The vendor's constants. All but the two versions are the core's answers, which need no I/O.
import type { Service } from '../client.js';
import { connect } from '../connect.js';

export type MemoryToolName =
  | 'memory_write'
  | 'memory_read'
  | 'memory_list_recent'
  | 'memory_feedback'
  | 'memory_graph'
  | 'memory_stats'
  | 'memory_list_rooms'
  | 'vault_list'
  | 'memory_create_room'
  | 'memory_invite_to_room'
  | 'memory_join_room';

export type ToolClass = 'domain' | 'room-routed' | 'account' | 'room-admin';

/** Of the package that this one stands in for. */
export const VERSION: string = '0.3.0';
/** Of the tools' names and arguments. */
export const SURFACE_VERSION: string = '0.15.0';

// Never sends anything. The key and the address only keep the environment out of it.
const unused = {
  backend: 'mnemoverse',
  apiKey: 'unused',
  baseUrl: 'https://unused.invalid',
  dangerouslyAllowBrowser: true,
};

const client = connect(unused);
const service = client.ask<Required<Service>>({ ask: 'service' });
const { memory_forget: _ours, ...classes } = client.ask<{
  classes: Record<MemoryToolName | 'memory_forget', ToolClass>;
}>({ ask: 'classes' }).classes;

export const DEFAULT_BASE_URL = service.base_url;
export const DEFAULT_TIMEOUT_MS = service.timeout_ms;
export const TOOL_CLASSES: Readonly<Record<MemoryToolName, ToolClass>> = Object.freeze(classes);
export const MEMORY_TOOL_NAMES = Object.freeze(Object.keys(classes) as MemoryToolName[]);

/** Text for the system prompt, which names every tool. */
export const SERVER_INSTRUCTIONS = connect({ ...unused, tools: MEMORY_TOOL_NAMES }).ask<{
  instructions: string;
}>({ ask: 'instructions' }).instructions;
