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

// The server knows only UTC. A date with no time is the same date everywhere.
for (const time of document.querySelectorAll('time')) {
  const date = new Date(time.dateTime);
  if (Number.isNaN(date.getTime())) continue;
  const hasTime = time.dateTime.includes('T');
  const timeZone = hasTime ? undefined : 'UTC';
  time.textContent = date.toLocaleDateString(undefined, { dateStyle: 'medium', timeZone });
  if (hasTime) time.title = date.toLocaleString();
}

// Said before the upload, which the server would refuse only at its end.
document.querySelector('input[type=file]')?.addEventListener('change', ({ target }) => {
  const { bytes, largest } = target.dataset;
  const isTooLarge = target.files[0]?.size > Number(bytes);
  target.setCustomValidity(isTooLarge ? `This server takes files of up to ${largest}.` : '');
  target.reportValidity();
});

document.addEventListener('keydown', ({ key, ctrlKey, metaKey, target }) => {
  if (key === 'Enter' && (ctrlKey || metaKey) && target.matches('textarea')) {
    target.form.requestSubmit();
  }
});

document.addEventListener('click', (event) => {
  // The second click of a double click may land on the next page.
  if (event.detail > 1 && event.target.closest('a, button')) event.preventDefault();

  const row = event.target.closest('li[id]');
  if (row)
    sessionStorage.row = JSON.stringify({ id: row.id, top: row.getBoundingClientRect().top });
});

// The server sends the visitor back to a row. This puts it at the height that it had.
const left = JSON.parse(sessionStorage.row ?? '{}');
const row = location.hash === `#${left.id}` && document.getElementById(left.id);
if (row) {
  row.style.scrollMarginTop = `${left.top}px`;
  row.scrollIntoView();
  delete sessionStorage.row;
}
