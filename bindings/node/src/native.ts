import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Engine } from './engine.js';
import { MempinError } from './error.js';
import {
  BUILD_FROM_SOURCE,
  explainMissing,
  findBinary,
  isOtherPlatform,
  platformName,
} from './platform.js';
import { WasmEngine } from './wasm/engine.js';

declare const WebAssembly: { Module: new (bytes: Uint8Array) => object };

/** The engine on a platform that has no addon. One that was lost is reported, not replaced. */
function loadFallback(): Engine {
  const file = join(__dirname, '../edge/mempin.wasm');
  if (isOtherPlatform() && existsSync(file)) {
    return new WasmEngine(new WebAssembly.Module(readFileSync(file)));
  }
  throw new MempinError('addon_unavailable', explainMissing('native library'));
}

export function loadEngine(): Engine {
  const file = findBinary('mempin.node');
  if (file === undefined) return loadFallback();
  try {
    return require(file);
  } catch (cause) {
    throw new MempinError(
      'addon_unavailable',
      `mempin's native library did not load on ${platformName()}. ${BUILD_FROM_SOURCE}`,
      { cause },
    );
  }
}
