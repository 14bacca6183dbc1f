import { loadModule } from '#module';
import type { Engine } from './engine.js';
import { WasmEngine } from './wasm/engine.js';

export const loadEngine = (): Engine => new WasmEngine(loadModule());
