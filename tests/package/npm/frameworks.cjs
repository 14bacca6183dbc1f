// Loads each adapter with `require` or `import`, as its argument says, and uses LangChain's.
const assert = require('node:assert/strict');

const load = process.argv[2] === 'require' ? async (name) => require(name) : (name) => import(name);

async function main() {
  const { createMemory, MempinError } = await load('mempin');
  const memory = createMemory({ path: ':memory:' });
  for (const [entry, make] of Object.entries({
    anthropic: ({ memoryTool }) => memoryTool(memory),
    langchain: ({ recall }) => recall(memory),
    langgraph: ({ MempinStore }) => new MempinStore(memory),
    mastra: ({ recall }) => recall(memory, { domain: '' }),
    'openai-agents': ({ MempinSession }) => new MempinSession(memory, 'chat'),
  })) {
    const adapter = await load(`mempin/${entry}`);
    const isOurs = (error) => error instanceof MempinError && error.code === 'invalid_domain';
    assert.throws(() => make(adapter), isOurs);
  }

  const { StructuredTool } = await load('@langchain/core/tools');
  const all = (await load('mempin/langchain')).tools(memory);
  const tool = all.find(({ name }) => name === 'memory_write');
  assert.ok(Object.prototype.isPrototypeOf.call(StructuredTool.prototype, tool));
  console.log(await tool.invoke({ content: 'Sails.' }));
}

main();
