import { createMemory } from 'mempin';

export const runtime = 'edge';

async function service(_url, { body }) {
  const { domain } = JSON.parse(body);
  return Response.json({ items: [{ atom_id: 'a1', content: `Asked for ${domain}.`, domain }] });
}

export async function GET() {
  const options = { backend: 'mnemoverse', apiKey: 'test-key', baseUrl: 'http://127.0.0.1:1' };
  const { items } = await createMemory({ ...options, domain: 'ana', fetch: service }).search('tea');
  return Response.json(items.map((item) => item.content));
}
