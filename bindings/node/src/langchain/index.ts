// Memory for LangChain's agents. See docs/node-frameworks.md.
// index.mts differs only in importing LangChain as a module, so that an application has one copy.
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
