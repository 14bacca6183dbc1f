// Type-checked against the frameworks' own types, as ESM and as CommonJS. Never run.
import { anthropic } from '@ai-sdk/anthropic';
import type Anthropic from '@anthropic-ai/sdk';
import { type BaseStore, MessagesAnnotation, StateGraph } from '@langchain/langgraph';
import { ToolNode } from '@langchain/langgraph/prebuilt';
import { Agent as MastraAgent } from '@mastra/core/agent';
import { Agent, run } from '@openai/agents';
import { createAgent } from 'langchain';
import type { Memory } from 'mempin';
import { memoryExecute, memoryTool } from 'mempin/anthropic';
import * as langchain from 'mempin/langchain';
import { MempinStore } from 'mempin/langgraph';
import * as mastra from 'mempin/mastra';
import * as openai from 'mempin/openai-agents';

interface User {
  id: string;
}
const domain = (user: User) => user.id;

export async function withLangChain(memory: Memory) {
  const store = new MempinStore(memory, { ttl: { defaultTtl: 60 } });
  store satisfies BaseStore;
  const tools = langchain.tools(memory, { domain });
  const middleware = [langchain.recall(memory, { domain, learn: true })];
  const agent = createAgent({ model: 'model', tools, middleware, store });
  (await agent.invoke({ messages: 'Hi.' })).messages[0]?.text satisfies string | undefined;
  const graph = new StateGraph(MessagesAnnotation).addNode('tools', new ToolNode(tools));
  await graph.compile({ store }).invoke({ messages: [] }, { store });
  // @ts-expect-error A store is not told whose run it is.
  new MempinStore(memory, { domain });
}

export function withOpenAI(memory: Memory, context: User) {
  const agent = new Agent<User>({ name: 'a', tools: openai.tools(memory, { domain }) });
  // @ts-expect-error The session learns, not the filter.
  openai.recall(memory, { learn: true });
  return run(agent, 'Hi.', {
    context,
    session: new openai.MempinSession(memory, 'chat', { domain, learn: true, model: agent.model }),
    callModelInputFilter: openai.recall(memory, { domain, filter: ({ modelData }) => modelData }),
  });
}

export function withMastra(memory: Memory) {
  const processor = mastra.recall(memory, { thread: (context) => context.get('chat') });
  return new MastraAgent({
    id: 'a',
    name: 'a',
    instructions: 'Be brief.',
    model: 'openai/model',
    tools: mastra.tools(memory),
    inputProcessors: [processor],
    outputProcessors: [processor],
  });
}

export function withAnthropic(memory: Memory, client: Anthropic) {
  const tools = [memoryTool(memory)];
  client.beta.messages.toolRunner({ model: 'model', max_tokens: 1, messages: [], tools });
  anthropic.tools.memory_20250818({ execute: memoryExecute(memory, { domain }) });
}
