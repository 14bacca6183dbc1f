// Conveniences only: the page works without this file.

// A browser offers the clipboard only on https and on loopback.
for (const button of navigator.clipboard ? document.querySelectorAll('.copyable button') : []) {
  const source = button.previousElementSibling;
  button.hidden = false;
  button.ariaLive = 'polite';
  button.addEventListener('click', async () => {
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = 'Copied';
      setTimeout(() => button.replaceChildren('Copy'), 2000);
    } catch {
      getSelection().selectAllChildren(source);
    }
  });
}

// The server knows only UTC.
for (const time of document.querySelectorAll('time')) {
  const date = new Date(time.dateTime);
  if (Number.isNaN(date.getTime())) continue;
  time.textContent = date.toLocaleDateString(undefined, { dateStyle: 'medium' });
  time.title = date.toLocaleString();
}

const openQuestion = () => document.querySelector('.actions details[open]');

document.addEventListener('click', ({ target }) => {
  if (!openQuestion()?.contains(target)) openQuestion()?.removeAttribute('open');
});

document.addEventListener('keydown', ({ key, ctrlKey, metaKey, target }) => {
  if (key === 'Escape') {
    openQuestion()?.querySelector('summary').focus();
    openQuestion()?.removeAttribute('open');
  } else if (key === 'Enter' && (ctrlKey || metaKey) && target.matches('textarea')) {
    target.form.requestSubmit();
  }
});
