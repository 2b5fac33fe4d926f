// Puts the server's HTML in its placeholders, and fetches the slower sections after the panels.

import {pause, report, SLOW, stream} from './server.js';
import {same} from './state.js';

const FOCUSABLE = 'button, summary, [tabindex]';
const shown = new WeakMap(), loading = new Map();

export const visibleSections = (...when) => [...document.querySelectorAll('[data-section]')]
  .filter(element => when.includes(element.dataset.when) && !element.closest('[hidden], dialog:not([open])')
    && !element.matches('[data-right=folded] aside *, #app:not([data-right=folded]) .brief, #app:not([data-left=folded]) .model-line'))
  .map(element => element.dataset.section);

const placeholder = name => document.querySelector(`[data-section="${name}"]`);

// Keeps the keyboard's place, what is being typed and whatever was unfolded. Returns whether anything changed.
export function fill(element, html) {
  if (!element || shown.get(element) === html || element.querySelector('[type=range]:active')) return false;
  const active = document.activeElement, focused = element.contains(active) && active.name;
  const place = element.contains(active) && !focused ? [...element.querySelectorAll(FOCUSABLE)].reverse().indexOf(active) : -1;
  const typing = focused && active.type === 'text' && active.value !== (active.dataset.sent ?? active.defaultValue);
  const caret = focused && active.type === 'text' && [active.selectionStart, active.selectionEnd];
  const folds = () => [...element.querySelectorAll('details')].map((details, k) => [details.dataset.key ?? k, details]);
  const before = new Map(folds());
  shown.set(element, html);
  element.innerHTML = html;
  for (const [key, details] of folds()) details.open = before.get(key)?.open ?? details.open;
  const named = focused ? [...element.querySelectorAll(`[name="${CSS.escape(focused)}"]`)] : [];
  (named.find(input => input.checked) ?? named[0] ?? [...element.querySelectorAll(FOCUSABLE)].reverse()[place] ?? element.querySelector('[autofocus]'))?.focus({preventScroll: true});
  if (typing && named[0]) named[0].value = active.value;
  if (caret && named[0]?.type === 'text') named[0].setSelectionRange(...caret);
  return true;
}

export function fillSections(sections) {
  for (const [name, html] of Object.entries(sections)) fill(placeholder(name), html);
}

export function forget(name) {
  loading.get(name)?.controller.abort();
  loading.delete(name);
  placeholder(name)?.classList.add('stale');
}

// A slow section depends on the analysis, and on the options that share the first word of its name.
function pageFor(name, {analysis, options, draft}) {
  const own = Object.entries(options).filter(([key]) => key.startsWith(`${name.split('_')[0]}.`));
  return {analysis, options: Object.fromEntries(own), draft: name === 'preview' ? draft : null};
}

// Stops work that nobody waits for, and keeps outdated buttons from being pressed.
export function dropStaleSections(state) {
  const visible = visibleSections('later');
  for (const [name, {page, element, done}] of loading) {
    if (!element.isConnected || !same(page, pageFor(name, state)) || !(done || visible.includes(name))) forget(name);
  }
}

function offer({element}, text, action, name) {
  const label = action[0].toUpperCase() + action.slice(1);
  fill(element, `<div class="buttons">${text} <button class="button" data-action="${action}" data-args='["${name}"]'>${label}</button></div>`);
  element.classList.remove('stale');
}

// It stays cancelled until it is resumed, or its question changes.
export function cancel(name) {
  loading.get(name).controller.abort();
  offer(loading.get(name), 'This was cancelled.', 'resume', name);
}

export function loadSlowSections(state, filled) {
  dropStaleSections(state);
  for (const name of visibleSections('later').filter(name => !loading.has(name))) {
    const job = {page: pageFor(name, state), element: placeholder(name), controller: new AbortController()};
    loading.set(name, job);
    job.element.classList.add('stale');
    const slow = setTimeout(() => job.controller.signal.aborted || offer(job, 'Working <progress aria-label="Progress"></progress>', 'cancel', name), SLOW);
    (async () => {
      for await (const html of stream(`section/${name}`, job.page, job.controller.signal)) {
        clearTimeout(slow);
        // A button that is replaced between press and release gets no click.
        while (job.element.querySelector(':is(button:active, select:open)')) await pause(50);
        if (job.controller.signal.aborted) return;
        job.element.classList.remove('stale');
        if (fill(job.element, html) && job.element.querySelector('[data-panel], [data-section]')) filled();
      }
      job.done = true;
    })().catch(report).finally(() => clearTimeout(slow));
  }
}
