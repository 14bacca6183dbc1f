// Vercel's Edge runtime compiles WebAssembly only from an import with this suffix.
import compiled from '../../mempin.wasm?module';

export const loadModule = (): WebAssembly.Module => compiled;
