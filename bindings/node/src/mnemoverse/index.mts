export type * from './index.js';
export {
  ApiError,
  createMnemoverseTools,
  DEFAULT_BASE_URL,
  DEFAULT_TIMEOUT_MS,
  MEMORY_TOOL_NAMES,
  MnemoverseConfigError,
  MnemoverseSurfaceError,
  NetworkError,
  SERVER_INSTRUCTIONS,
  SURFACE_VERSION,
  TOOL_CLASSES,
  UnreadableBodyError,
  VERSION,
} from './index.js';
