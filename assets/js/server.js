// Talking to the server, and saying so when that fails.

const OFFLINE = 'Cannot reach the server. Your work is safe in this tab; trying again…';
export const SLOW = 1000;  // ms
export const pause = ms => new Promise(done => setTimeout(done, ms));

// With `cancel`, the message offers to call it.
export function announce(text, progress, cancel) {
  const status = document.getElementById('status');
  status.hidden = !text;
  status.textContent = text ?? '';
  if (cancel) status.append(Object.assign(document.createElement('button'), {className: 'button', textContent: 'Cancel', onpointerdown: cancel, onclick: cancel}));
  status.classList.toggle('working', progress !== undefined);
  status.style.setProperty('--progress', progress ?? 0);
}

// While `work` is slow, says `text` and offers to `cancel`, if that is `possible` by then.
export function cancellable(work, text, cancel, possible) {
  let offered = false;
  const timer = setTimeout(() => {
    offered = possible() && document.getElementById('status').hidden;
    if (offered) announce(text, 0.5, cancel);
  }, SLOW + 100);
  return work().finally(() => {
    clearTimeout(timer);
    if (offered) announce(null);
  });
}

export function report(error) {
  if (error.name !== 'AbortError') announce(error.message);
}

// Requests change nothing on the server, so they can be repeated until it is back.
export async function request(path, options) {
  for (let failed = false; ; failed = true) {
    const response = await fetch(`api/${path}`, options).catch(error => {
      if (error.name === 'AbortError') throw error;
    });
    if (response && ![502, 503, 504].includes(response.status)) {
      if (failed) announce(null);
      if (response.ok) return response;
      const reason = await response.json().catch(() => ({}));
      throw new Error(reason.error ?? `The server could not do that (error ${response.status}).`);
    }
    announce(OFFLINE);
    await pause(1000);
  }
}

export const posting = (message, signal) => ({method: 'POST', body: JSON.stringify(message), signal});
export const ask = async (path, message, signal) => (await request(path, posting(message, signal))).json();

export async function* stream(path, message, signal) {
  const reader = (await request(path, posting(message, signal))).body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = '';
  for (let chunk; !(chunk = await reader.read()).done;) {
    const lines = (pending + chunk.value).split('\n');
    pending = lines.pop();
    if (lines.length) yield JSON.parse(lines.at(-1));
  }
}
