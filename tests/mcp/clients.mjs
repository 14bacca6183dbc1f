// Each client library behind one interface. `place` is {command, args, env} or {url, headers}.
import { createMCPClient, ElicitationRequestSchema } from '@ai-sdk/mcp';
import { Experimental_StdioMCPTransport } from '@ai-sdk/mcp/mcp-stdio';
import * as v2 from '@modelcontextprotocol/client';
import * as v2Stdio from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const INFO = { name: 'mempin-tests', version: '1.0.0' };
const capabilitiesFor = (elicit) => (elicit ? { elicitation: {} } : {});

function transportOf(library, kind, place) {
  if (kind === 'stdio') return new library.StdioClientTransport(place);
  const Transport =
    kind === 'sse' ? library.SSEClientTransport : library.StreamableHTTPClientTransport;
  return new Transport(new URL(place.url), { requestInit: { headers: place.headers } });
}

function official(client) {
  return {
    instructions: client.getInstructions(),
    listTools: () => client.listTools(),
    listPrompts: () => client.listPrompts(),
    getPrompt: (name) => client.getPrompt({ name }),
    close: () => client.close(),
  };
}

async function sdk(kind, place, elicit) {
  const client = new Client(INFO, { capabilities: capabilitiesFor(elicit) });
  if (elicit) client.setRequestHandler(ElicitRequestSchema, elicit);
  const library = { StdioClientTransport, SSEClientTransport, StreamableHTTPClientTransport };
  await client.connect(transportOf(library, kind, place));
  await client.ping(); // Which only the revisions before 2026 have.
  return {
    ...official(client),
    isStateless: false,
    call: (name, args, signal) => client.callTool({ name, arguments: args }, undefined, { signal }),
  };
}

const version2 = (mode) => async (kind, place, elicit) => {
  const options = { capabilities: capabilitiesFor(elicit), versionNegotiation: { mode } };
  const client = new v2.Client(INFO, options);
  if (elicit) client.setRequestHandler('elicitation/create', elicit);
  await client.connect(transportOf({ ...v2, ...v2Stdio }, kind, place));
  return {
    ...official(client),
    isStateless: client.getNegotiatedProtocolVersion() >= '2026',
    call: (name, args, signal) => client.callTool({ name, arguments: args }, { signal }),
  };
};

async function aiSdk(kind, place, elicit) {
  const client = await createMCPClient({
    transport:
      kind === 'stdio' ? new Experimental_StdioMCPTransport(place) : { type: kind, ...place },
    capabilities: capabilitiesFor(elicit),
  });
  if (elicit) client.onElicitationRequest(ElicitationRequestSchema, elicit);
  return {
    instructions: client.instructions,
    isStateless: client.initializeResult.protocolVersion >= '2026',
    listTools: () => client.listTools(),
    listPrompts: () => client.experimental_listPrompts(),
    getPrompt: (name) => client.experimental_getPrompt({ name }),
    call: (name, args, signal) => client.callTool({ name, arguments: args, options: { signal } }),
    close: () => client.close(),
  };
}

export const TRANSPORTS = ['stdio', 'http', 'sse'];

// `statelessOn` lists the transports on which a client chooses 2026-07-28, and `cancelsOn` those on
// which it tells the server that it has given up, if not all.
export const CLIENTS = [
  { name: '@modelcontextprotocol/sdk', connect: sdk, statelessOn: [] },
  { name: 'the v2 client', connect: version2('legacy'), statelessOn: [] },
  { name: 'the v2 client, negotiating', connect: version2('auto'), statelessOn: TRANSPORTS },
  { name: '@ai-sdk/mcp', connect: aiSdk, statelessOn: ['stdio', 'http'], cancelsOn: ['http'] },
];
