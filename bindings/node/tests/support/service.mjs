// Loopback stand-ins for the hosted services. The conformance suite judges the requests in full.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

export const KEY = 'test-key-7f3a9c51d2';
export const ID = '5d0c7a52-1b6e-4f3a-9c21-7e8d40aa13f6';
const TIME = '2026-03-02T08:15:00Z';

export const json = (status, body, headers) => (response) =>
  response.writeHead(status, headers).end(JSON.stringify(body));

/** `answer(request)` gives a body for a 200, or a function that is handed the response. */
export async function serve(t, answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const body = await text(incoming).catch(() => '');
    const request = { method, url, headers, body: body ? JSON.parse(body) : undefined };
    requests.push(request);
    const given = answer(request);
    (typeof given === 'function' ? given : json(200, given))(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests, server };
}

export function mnemoverse({ url, body }) {
  const room = { room_id: 'room_1', address: 'xroom:room_1', name: 'Team' };
  const hit = { atom_id: ID, content: 'Likes tea.', domain: body?.domain, created_at: TIME };
  return {
    '/memory/write': { stored: true, atom_id: ID },
    '/memory/read': { items: [{ ...hit, concepts: [], relevance: 0.8 }] },
    '/memory/feedback': { updated_count: 1, avg_valence: 0.5 },
    '/memory/graph': { nodes: [], edges: [], truncated: false, min_weight_applied: 0.25 },
    '/memory/rooms': body ? room : [{ ...room, role: 'owner', archived: false }],
    '/memory/rooms/room_1/invites': { code: 'mnvr_1', share_message: 'Join with mnvr_1.' },
    '/memory/rooms/join': { ...room, already_member: true, next_steps: 'Read it.' },
    '/vault/secrets': { secrets: [{ alias: 'deploy', context: 'CI', concepts: [] }] },
  }[url];
}

const result = (rank, content, more) => ({
  id: ID,
  rank,
  occurredAt: TIME,
  content,
  artifact: { id: ID, kind: 'claim', occurredAt: TIME, ...more },
  sources: [{ sourceId: 'note-1', occurredAt: TIME, excerpts: [], metadata: { plan: 'platinum' } }],
});

export const recalled = {
  asOf: TIME,
  usedEvidenceTokens: 6,
  results: [result(1, 'Likes tea.'), result(2, 'Likes coffee.', { supersededAt: TIME })],
};

export function past({ method, url, body }) {
  const receipt = { projectId: 7, ingestionId: ID, status: 'queued' };
  if (method === 'DELETE')
    return { operationId: ID, ids: [decodeURIComponent(url.split('/').pop())] };
  return {
    '/api/v1/recall': recalled,
    '/api/v1/ingest': { ...receipt, sourceId: body?.id },
    '/api/v1/ingest/batch': { ...receipt, items: body?.items?.map(({ id }) => ({ sourceId: id })) },
    '/api/v1/audiences': { audiences: [{ slug: 'project' }] },
    '/api/v1/identities': { identities: [{ identity: 'ana' }], hasMore: true, endCursor: 'c2' },
  }[url.split('?')[0]];
}
