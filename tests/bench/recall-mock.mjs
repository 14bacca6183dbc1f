// Answers any request with about 1 KB of past.dev results: at once, or under /slow after 100 ms.
import { createServer } from 'node:http';

const results = [1, 2, 3].map((rank) => ({
  rank,
  content: `Ana switched to Neovim in March, and keeps her settings in a public repository (${rank}).`,
  occurredAt: '2026-03-02T08:15:00Z',
  sources: [
    {
      sourceId: `0194c2f0-5b1e-7c3a-9d42-6f0e8a71b5c${rank}`,
      occurredAt: '2026-03-02T08:15:00Z',
      excerpts: ['I finally switched to Neovim, and my dotfiles are public if you want them.'],
    },
  ],
}));
const body = Buffer.from(JSON.stringify({ results }));

const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
  const reply = () => {
    response.writeHead(200, { 'content-type': 'application/json', 'content-length': body.length });
    response.end(body);
  };
  request
    .resume()
    .on('end', () => (request.url.startsWith('/slow') ? setTimeout(reply, 100) : reply()));
});
server.listen({ host: '127.0.0.1', port: 0, backlog: 1024 }, () =>
  process.send(server.address().port),
);
process.on('disconnect', () => process.exit());
