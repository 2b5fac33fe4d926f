// The keyboard. components/shortcuts.py lists these keys for the user.

import {actions} from './actions.js';
import {nudgePoint} from './making.js';
import {nameOf, zoomBy} from './panels.js';
import {hideHover, stepTo} from './pointer.js';
import {refresh} from './screen.js';
import {state} from './state.js';

const ARROWS = {arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, 1], arrowdown: [0, -1]};
const cards = () => [...document.querySelectorAll('[data-panel]')].filter(card => card.checkVisibility());

function zoom(card, factor) {
  zoomBy(card, factor, state.selection.at(-1));
  refresh();
}

const ANYWHERE = {
  'x': () => actions.exclude(),
  'r': () => actions.restore(),
  'p': () => actions.toggle('projector'),
  '[': () => actions.fold('left'),
  ']': () => actions.fold('right'),
  '?': () => actions.dialog('shortcuts'),
  'delete': () => actions.removePoints(),
  'ctrl+z': () => actions.undo(),
  'ctrl+shift+z': () => actions.redo(),
  'ctrl+y': () => actions.redo(),
  'escape': () => {
    const enlarged = document.querySelector('.enlarged'), popup = document.querySelector('.popup[open]');
    if (popup) popup.open = false;
    else if (enlarged) actions.enlarge.call(enlarged);
    else actions.select([]);
  },
};
const IN_A_PANEL = {
  'e': card => actions.enlarge.call(card),
  '+': card => zoom(card, 0.5),
  '=': card => zoom(card, 0.5),
  '-': card => zoom(card, 2),
  '0': card => actions.unzoom.call(card),
};

export const isTyping = event => document.querySelector('dialog[open]')
  || event.target.matches?.('textarea, input:not([type=radio], [type=checkbox], [type=range])');

function commandFor(event) {
  // On a Korean or Russian layout the key's place stands in for its letter.
  const key = (/^[ -~]+$/.test(event.key) ? event.key : event.code?.replace('Key', '') ?? '').toLowerCase();
  const card = event.target.matches?.('[data-panel]') && event.target, arrow = ARROWS[key];
  if (event.ctrlKey || event.metaKey) return !event.altKey && ANYWHERE[`ctrl+${event.shiftKey ? 'shift+' : ''}${key}`];
  if (event.altKey) return arrow && state.analysis.source.points && (() => nudgePoint(arrow[0] / 4, arrow[1] / 4));
  if (card && arrow) return () => stepTo(nameOf(card), key.slice('arrow'.length), event.shiftKey);
  if (card && IN_A_PANEL[key]) return () => IN_A_PANEL[key](card);
  const forward = document.querySelector('.lesson .primary');  // a clicker's keys turn a lesson's pages
  if (forward && key.startsWith('page')) return () => (key === 'pagedown' ? forward : forward.previousElementSibling)?.click();
  return /^[1-9]$/.test(key) ? () => cards()[key - 1]?.focus() : ANYWHERE[key];
}

export function onKey(event) {
  if (event.key === 'Enter' && !event.isComposing && event.target.matches('#formula, [data-setting=formula], [data-reason]')) {
    event.preventDefault();
    return event.target.blur();  // applies the text, and gives X and undo back to the analysis
  }
  const command = !isTyping(event) && commandFor(event);
  if (!command) return;
  event.preventDefault();
  hideHover();
  command();
}
