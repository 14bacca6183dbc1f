// A real agent of each framework, on a scripted model, behind one interface.
// `start(memory, script, options, toolOptions)` gives `{ prompts, say(text, chat) }`. A prompt is a
// list of messages with the system's first, and a chat is `{ user, id, stream }`.
import './frameworks.mjs';
import { hosts, promptsOf } from './hosts.mjs';

const { createAgent } = await import('langchain');
const { BaseChatModel } = await import('@langchain/core/language_models/chat_models');
const { AIMessage } = await import('@langchain/core/messages');
const { MemorySaver } = await import('@langchain/langgraph');
const openai = await import('@openai/agents');
const { Agent: MastraAgent } = await import('@mastra/core/agent');
const { RequestContext } = await import('@mastra/core/request-context');
const { noopLogger } = await import('@mastra/core/logger');
const forLangChain = await import('mempin/langchain');
const forMastra = await import('mempin/mastra');
const forOpenAI = await import('mempin/openai-agents');

openai.setTraceProcessors([]);

export const SYSTEM = 'Be brief.';
export const CHAT = { user: 'ana', id: 'now' };
export const plain = (value) => JSON.parse(JSON.stringify(value));

/** Each step is a text, tool calls, or `{ thought, text }`. */
export class LangChainModel extends BaseChatModel {
  prompts = [];

  constructor(...steps) {
    super({});
    this.steps = steps;
  }

  _llmType() {
    return 'scripted';
  }

  bindTools = () => this;

  async _generate(messages) {
    const n = this.prompts.push(
      messages.map(({ type, content, tool_calls }) => plain({ type, content, tool_calls })),
    );
    const step = this.steps.shift();
    const callOf = ({ toolName, input }, i) => ({
      id: `call-${n}-${i}`,
      name: toolName,
      args: input,
    });
    const thought = [
      { type: 'thinking', thinking: step.thought },
      { type: 'text', text: step.text },
    ];
    const fields = step.thought
      ? { content: thought }
      : { content: '', tool_calls: [step].flat().map(callOf) };
    const message = new AIMessage(typeof step === 'string' ? step : fields);
    return { generations: [{ text: message.text, message }] };
  }
}

export function openAIModel(...steps) {
  const prompts = [];
  async function getResponse({ systemInstructions, input }) {
    const n = prompts.push(plain([{ role: 'system', content: systemInstructions }, ...input]));
    const step = steps.shift();
    const text = step.text ?? step;
    const content = [{ type: 'output_text', text }];
    const thought = {
      type: 'reasoning',
      id: `rs_${n}`,
      content: [{ type: 'input_text', text: step.thought }],
    };
    const last = step.toolName
      ? {
          type: 'function_call',
          callId: `call-${n}`,
          name: step.toolName,
          arguments: JSON.stringify(step.input),
        }
      : { type: 'message', id: `msg_${n}`, role: 'assistant', status: 'completed', content };
    return { output: step.thought ? [thought, last] : [last], usage: new openai.Usage() };
  }
  async function* getStreamedResponse(request) {
    yield { type: 'response_done', response: { id: 'response', ...(await getResponse(request)) } };
  }
  return { prompts, getResponse, getStreamedResponse };
}

function histories() {
  const lists = new Map();
  return (id) => lists.get(id) ?? lists.set(id, []).get(id);
}

const aiSdk = ({ major, ai, model: modelOf, loops }) => ({
  name: `ai ${major}`,
  whose: { domain: (params) => params.providerOptions.app.user },
  start(memory, script, options, toolOptions) {
    const scripted = modelOf(...script);
    const thread = (params) => params.providerOptions.app.id;
    const middleware = memory.middleware({ thread, ...options });
    const model = ai.wrapLanguageModel({ model: scripted, middleware });
    const tools = toolOptions ? memory.toolsFor(toolOptions) : memory.tools;
    const historyOf = histories();
    return {
      get prompts() {
        return plain(promptsOf(scripted));
      },
      async say(content, chat = CHAT) {
        const messages = historyOf(chat.id);
        messages.push({ role: 'user', content });
        const toolsContext = Object.fromEntries(Object.keys(tools).map((name) => [name, chat]));
        const result = await loops[chat.stream ? 'stream' : 'generate']({
          model,
          tools,
          system: SYSTEM,
          messages,
          stopWhen: ai.stepCountIs(5),
          providerOptions: { app: chat },
          ...(major === 7 ? { toolsContext } : { experimental_context: chat }),
        });
        const steps = major === 7 ? result.steps : result.steps.slice(-1);
        messages.push(...steps.flatMap((step) => step.response.messages));
        return result.text;
      },
    };
  },
});

export const langchain = {
  name: 'LangChain',
  whose: { domain: (context) => context.user },
  start(memory, script, options, toolOptions) {
    const model = new LangChainModel(...script);
    const agent = createAgent({
      model,
      systemPrompt: SYSTEM,
      tools: forLangChain.tools(memory, toolOptions),
      middleware: [forLangChain.recall(memory, options)],
      checkpointer: new MemorySaver(),
    });
    return {
      agent,
      prompts: model.prompts,
      async say(content, chat = CHAT) {
        const input = { messages: [{ role: 'user', content }] };
        const config = { context: chat, configurable: { thread_id: chat.id } };
        const state = chat.stream
          ? (
              await Array.fromAsync(await agent.stream(input, { ...config, streamMode: 'values' }))
            ).at(-1)
          : await agent.invoke(input, config);
        return state.messages.at(-1).text;
      },
    };
  },
};

export const openAIAgents = {
  name: 'OpenAI Agents',
  whose: { domain: (context) => context.user },
  start(memory, script, given = {}, toolOptions = undefined) {
    const { capture: _, learn, waitUntil, beforeCapture, onRecall, required, ...shared } = given;
    const model = openAIModel(...script);
    const tools = forOpenAI.tools(memory, toolOptions);
    const agent = new openai.Agent({ name: 'helper', instructions: SYSTEM, model, tools });
    const thread = (context) => context.id;
    const callModelInputFilter = forOpenAI.recall(memory, {
      ...shared,
      thread,
      onRecall,
      required,
    });
    return {
      agent,
      prompts: model.prompts,
      async say(text, chat = CHAT) {
        const keeping = { ...shared, learn, waitUntil, beforeCapture, model };
        const session =
          'session' in chat ? chat.session : new forOpenAI.MempinSession(memory, chat.id, keeping);
        const { stream } = chat;
        const result = await openai.run(agent, text, {
          context: chat,
          session,
          callModelInputFilter,
          stream,
        });
        await result.completed;
        return result.finalOutput;
      },
    };
  },
};

export const mastra = {
  name: 'Mastra',
  whose: {},
  whoseTools: {},
  start(memory, script, options, toolOptions) {
    const model = hosts[1].model(...script);
    const processor = forMastra.recall(memory, options);
    const agent = new MastraAgent({
      id: 'helper',
      name: 'helper',
      instructions: SYSTEM,
      model,
      tools: forMastra.tools(memory, toolOptions),
      inputProcessors: [processor],
      outputProcessors: [processor],
    });
    agent.__setLogger(noopLogger);
    const historyOf = histories();
    // Mastra marks each part with its time, which no provider is sent.
    const sent = (key, value) => (key === 'providerOptions' ? undefined : value);
    return {
      model,
      get prompts() {
        return JSON.parse(JSON.stringify(promptsOf(model), sent));
      },
      async say(content, chat = CHAT) {
        const messages = historyOf(chat.id);
        messages.push({ role: 'user', content });
        const requestContext = new RequestContext([
          ['mastra__resourceId', chat.user],
          ['mastra__threadId', chat.id],
        ]);
        const result = chat.stream
          ? await (await agent.stream(messages, { requestContext })).getFullOutput()
          : await agent.generate(messages, { requestContext });
        messages.push(...result.response.messages);
        return result.text;
      },
    };
  },
};

export const adapters = [...hosts.map(aiSdk), langchain, openAIAgents, mastra];
