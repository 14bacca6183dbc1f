import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

// File tracers, such as Next.js's, read these paths and deploy what they name.
const prebuilds = join(__dirname, '../../../prebuilds');

/** Asks which C library this very process runs on: a system may have both. */
function isMusl(): boolean {
  try {
    return process.platform === 'linux' && readFileSync('/proc/self/maps').includes('/ld-musl-');
  } catch {
    return false;
  }
}

/** The name of this platform's folder in prebuilds/, such as linux-x64. */
export function platformName(): string {
  return `${process.platform}-${process.arch}${isMusl() ? '-musl' : ''}`;
}

/** The addon or the program: a checkout's own, or else the package's for this platform. */
export function findBinary(name: 'mempin.node' | 'mempin'): string | undefined {
  const folders = [join(prebuilds, '../build'), join(prebuilds, platformName())];
  return folders.map((folder) => join(folder, name)).find((file) => existsSync(file));
}

/** Whether the package is whole, but was built for other platforms only. */
export function isOtherPlatform(): boolean {
  return existsSync(prebuilds) && !existsSync(join(prebuilds, platformName()));
}

export const BUILD_FROM_SOURCE =
  "To build it from source, install mempin from its repository's git URL.";

/** Why `findBinary` found nothing, and what to do. */
export function explainMissing(what: string): string {
  return isOtherPlatform()
    ? `mempin's ${what} is not prebuilt for ${platformName()}. ${BUILD_FROM_SOURCE}`
    : `mempin's ${what} is missing. In a checkout, run scripts/build. With a bundler, ` +
        "keep mempin external (in Next.js, serverExternalPackages: ['mempin']).";
}
