import type { Engine } from './engine.js';
import { MempinError } from './error.js';
import { BUILD_FROM_SOURCE, explainMissing, findBinary, platformName } from './platform.js';

/** The engine on a platform that has no addon. */
function loadFallback(): Engine {
  throw new MempinError('addon_unavailable', explainMissing('native library'));
}

export function loadAddon(): Engine {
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
