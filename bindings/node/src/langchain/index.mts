// As index.ts, with the copy of LangChain that a module imports.
import { ToolMessage } from '@langchain/core/messages';
import { AsyncLocalStorageProviderSingleton as runs } from '@langchain/core/singletons';
import { DynamicStructuredTool } from '@langchain/core/tools';
import { type MakeRecall, recallWith } from './middleware.js';
import { type MakeTools, toolsWith } from './tools.js';

/** For `createAgent({ middleware })`. Adds the profile and the recall blocks to each call. */
export const recall: MakeRecall = recallWith(runs);

/** For `createAgent`, `ToolNode` or `bindTools`. The structured result is the `artifact`. */
export const tools: MakeTools<DynamicStructuredTool> = toolsWith(
  DynamicStructuredTool,
  ToolMessage,
);
