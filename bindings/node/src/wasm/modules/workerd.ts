// Cloudflare Workers compile WebAssembly only as they are deployed, from an import.
import compiled from '../../mempin.wasm';

export const loadModule = (): WebAssembly.Module => compiled;
