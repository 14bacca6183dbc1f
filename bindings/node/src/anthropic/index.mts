export { memoryExecute, memoryTool, type RunnableMemoryTool } from './index.js';
