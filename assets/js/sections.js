// Puts the server's HTML in its placeholders, and fetches the slower sections after the panels.

import {report, stream} from './server.js';

const shown = new WeakMap(), loading = new Map();

export const visibleSections = (...when) => [...document.querySelectorAll('[data-section]')]
  .filter(element => when.includes(element.dataset.when) && !element.closest('[hidden], dialog:not([open])'))
  .map(element => element.dataset.section);

const placeholder = name => document.querySelector(`[data-section="${name}"]`);

// Keeps the keyboard's place and whatever was unfolded. Returns whether anything changed.
export function fill(element, html) {
  if (!element || shown.get(element) === html) return false;
  const focused = element.contains(document.activeElement) && document.activeElement.name;
  const open = [...element.querySelectorAll('details')].map(details => details.open);
  shown.set(element, html);
  element.innerHTML = html;
  element.querySelectorAll('details').forEach((details, k) => details.open = open[k] ?? details.open);
  const named = focused ? [...element.querySelectorAll(`[name="${CSS.escape(focused)}"]`)] : [];
  (named.find(input => input.checked) ?? named[0] ?? element.querySelector('[autofocus]'))?.focus({preventScroll: true});
  return true;
}

export function fillSections(sections) {
  for (const [name, html] of Object.entries(sections)) fill(placeholder(name), html);
}

export function cancel(name) {
  loading.get(name)?.controller.abort();
  placeholder(name)?.classList.remove('stale');
}

export function forget(name) {
  cancel(name);
  loading.delete(name);
}

// A slow section depends on the analysis and on the options that start with its name.
export function loadSlowSections({analysis, options, draft}, filled) {
  const visible = visibleSections('later');
  for (const [name, job] of loading) if (!visible.includes(name) && !job.done) forget(name);
  for (const name of visible) {
    const own = Object.fromEntries(Object.entries(options).filter(([key]) => key.startsWith(`${name}.`)));
    const element = placeholder(name), page = {analysis, options: own, draft: element.closest('dialog') && draft};
    const key = JSON.stringify(page);
    if (loading.get(name)?.key === key && loading.get(name).element === element) continue;
    cancel(name);
    const job = {key, element, controller: new AbortController()};
    loading.set(name, job);
    element.classList.add('stale');
    (async () => {
      for await (const html of stream(`section/${name}`, page, job.controller.signal)) {
        element.classList.remove('stale');
        if (fill(element, html)) filled();
      }
      job.done = true;
    })().catch(report);
  }
}
