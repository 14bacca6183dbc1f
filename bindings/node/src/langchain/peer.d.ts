// Stands in for @langchain/core while the package is built. An application has the real one.
declare module '@langchain/core/messages' {
  export const ToolMessage: new (fields: object) => object;
}

declare module '@langchain/core/singletons' {
  export const AsyncLocalStorageProviderSingleton: {
    getRunnableConfig(): { context?: unknown } | undefined;
    getInstance(): { run<T>(store: undefined, work: () => T): T };
  };
}

declare module '@langchain/core/tools' {
  export class DynamicStructuredTool {
    constructor(fields: object);
  }
}
