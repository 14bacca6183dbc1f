import { loadModule } from '#module';
import type { Engine } from './engine.js';
import { WasmEngine } from './wasm/engine.js';

export const loadAddon = (): Engine => new WasmEngine(loadModule());
