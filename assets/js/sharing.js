// Copying, and links.

import {announce, ask} from './server.js';
import {state} from './state.js';

// A class's server is often plain http, where the newer clipboard API is missing.
export function copy(text, html) {
  addEventListener('copy', event => {
    event.preventDefault();
    event.clipboardData.setData('text/plain', text);
    if (html) event.clipboardData.setData('text/html', html);
  }, {once: true});
  return document.execCommand('copy');
}

export async function linkAddress() {
  return `${location.href.split('#')[0]}#${await ask('link', {analysis: state.analysis, options: state.options})}`;
}

// The link is taken out of the address bar, so that a reload keeps the visitor's own changes.
export async function linkedState() {
  const fragment = location.hash.slice(1);
  if (!fragment) return null;
  history.replaceState(null, '', location.pathname + location.search);
  return ask('unlink', fragment).catch(error => announce(error.message));
}
