import type { Engine } from './engine.js';
import { MempinError } from './error.js';

export function loadAddon(): Engine {
  try {
    return require('../../../build/mempin.node');
  } catch (cause) {
    throw new MempinError(
      'addon_unavailable',
      `mempin's native addon did not load on ${process.platform}-${process.arch}. ` +
        'In a checkout, run scripts/build. With a bundler, keep mempin external ' +
        "(in Next.js, serverExternalPackages: ['mempin']).",
      { cause },
    );
  }
}
