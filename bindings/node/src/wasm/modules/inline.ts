// Browsers' bundlers agree on no way to import WebAssembly, and to fetch it would mean waiting.
import base64 from '../../mempin.base64.js';

export const loadModule = (): WebAssembly.Module =>
  new WebAssembly.Module(Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)));
