import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Engine } from './engine.js';
import { MempinError } from './error.js';

export function loadAddon(): Engine {
  try {
    return require('../../../build/mempin.node');
  } catch (cause) {
    // Naming the library also makes file tracers, such as Next.js's, deploy it with the addon.
    const isPresent = existsSync(join(__dirname, '../../../build/libmempin.so.0'));
    const problem = isPresent
      ? `did not load on ${process.platform}-${process.arch}`
      : 'is missing';
    throw new MempinError(
      'addon_unavailable',
      `mempin's native library ${problem}. ` +
        'In a checkout, run scripts/build. With a bundler, keep mempin external ' +
        "(in Next.js, serverExternalPackages: ['mempin']).",
      { cause },
    );
  }
}
