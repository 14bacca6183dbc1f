/** @import { Line, MemoryRecord } from 'mempin' */
/** @import { ChatEvent } from '../server.ts' */

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const input = /** @type {HTMLInputElement} */ (byId('message'));

/** Each chat is a thread. @type {{ thread: string, messages: { role: string, content: string }[] }} */
let chat = { thread: crypto.randomUUID(), messages: [] };

/** Strings become text nodes, never markup. @type {(tag: string, ...children: (Node | string)[]) => HTMLElement} */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @param {unknown} error */
function showError(error) {
  byId('error').textContent = error instanceof Error ? error.message : String(error);
}

/** @type {(path: string, body?: object) => Promise<Response>} */
async function request(path, body) {
  const post = body && { method: 'POST', body: JSON.stringify(body) };
  const response = await fetch(path, post);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @type {(response: Response) => AsyncGenerator<ChatEvent>} */
async function* eventsOf({ body }) {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
    const lines = (rest + read.value).split('\n');
    rest = lines.pop() ?? '';
    yield* lines.map((line) => JSON.parse(line));
  }
}

async function showProfile() {
  /** @type {MemoryRecord[]} */
  const facts = await (await request('/profile')).json();
  const items = facts.map(({ id, content, source }) => {
    const button = element('button', 'Forget');
    button.ariaLabel = `Forget: ${content}`;
    button.onclick = () => forget(id).catch(showError);
    const quote = source ? `You said: “${source.quote}”` : '';
    return element('li', element('div', content, element('small', quote)), button);
  });
  byId('profile').replaceChildren(...items);
}

/** @param {Line[]} lines */
function showRecalled(lines) {
  const items = lines.map(({ text, why }) =>
    element('li', element('div', text, element('small', why))),
  );
  byId('recalled').replaceChildren(...items);
}

/** @param {string} id */
async function forget(id) {
  await request('/forget', { id });
  showRecalled([]); // It may quote the fact.
  await showProfile();
}

/** @param {boolean} isBusy */
function setBusy(isBusy) {
  for (const id of ['send', 'new']) byId(id).toggleAttribute('disabled', isBusy);
}

/** @param {string} content */
async function send(content) {
  const question = element('p', content);
  const answer = element('p');
  question.className = 'user';
  byId('messages').append(question, answer);
  answer.scrollIntoView();
  input.value = '';
  showError('');
  setBusy(true);

  const messages = [...chat.messages, { role: 'user', content }];
  let isAnswered = false;
  try {
    for await (const event of eventsOf(await request('/chat', { ...chat, messages }))) {
      if (event.error) throw new Error(event.error);
      if (event.recalled) showRecalled(event.recalled);
      if (event.text) {
        answer.append(event.text);
        answer.scrollIntoView({ block: 'end' });
      }
      if (event.answered) {
        // The user can go on. The response stays open until the facts are learned.
        isAnswered = true;
        chat.messages = [...messages, { role: 'assistant', content: answer.textContent }];
        setBusy(false);
      }
    }
  } finally {
    if (!isAnswered) {
      question.remove();
      answer.remove();
      input.value ||= content; // To send again.
      setBusy(false);
    }
  }
  await showProfile();
}

byId('form').onsubmit = (event) => {
  event.preventDefault();
  send(input.value).catch(showError);
};

byId('new').onclick = () => {
  chat = { thread: crypto.randomUUID(), messages: [] };
  for (const id of ['messages', 'recalled', 'error']) byId(id).replaceChildren();
  input.focus();
};

input.focus();
showProfile().catch(showError);
