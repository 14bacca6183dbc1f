import { createMemory } from 'mempin';

export async function POST(request) {
  const memory = createMemory({ domain: 'ana' });
  await memory.write(await request.text());
  const { items } = await memory.search('tea');
  return Response.json(items.map((item) => item.content));
}
