// The files that scripts/lib/edge.sh adds.
declare module '*.wasm' {
  const compiled: WebAssembly.Module;
  export default compiled;
}

declare module '*.wasm?module' {
  const compiled: WebAssembly.Module;
  export default compiled;
}

declare module '*.base64.js' {
  const base64: string;
  export default base64;
}
