// Starts the page, and turns its events into actions.

import {actions} from './actions.js';
import {changesPicked} from './controls.js';
import {gridRows, refreshGrid} from './grid.js';
import {isTyping, onKey} from './keys.js';
import {simulate} from './making.js';
import {PROJECTED} from './panels.js';
import {watchPointer} from './pointer.js';
import {refresh} from './screen.js';
import {announce} from './server.js';
import {load, save, state} from './state.js';

const applyFormula = field => field.value.trim() && actions.change({formula: field.value.trim()});

window.dash_clientside = Object.assign(window.dash_clientside ?? {}, {
  fitlens: {
    gridRows,
    picked: (...values) => actions.change(changesPicked(...values)),
    viewed: view => void (view !== state.options.view && actions.show({view})),
  },
});

function onClick({target}) {
  for (const popup of document.querySelectorAll('.popup[open]')) if (!popup.contains(target)) popup.open = false;
  if (target.id === 'status') announce(null);
  const button = target.closest?.('[data-action]');
  if (button) actions[button.dataset.action].apply(button, JSON.parse(button.dataset.args));
}

function onChange({target}) {
  const {option, reading, setting, key, reason} = target.dataset, text = target.dataset.sent = target.value;
  if (target.id === 'formula' || setting === 'formula') applyFormula(target);
  else if (option) {
    delete state.options[`${option.split('.')[0]}.paused`];  // it was another question that was cancelled
    actions.show({[option]: target.type === 'checkbox' ? String(target.checked) : text});
  } else if ('simulation' in target.dataset) simulate({[target.name]: target.name === 'fault' ? text : Number(text)});
  else if (reason) actions.explain(Number(reason), text.trim());
  else if (key !== undefined) actions.set(setting, key, text);
  else if (setting) actions.change({[setting]: setting === 'level' ? Number(text) : text.trim() || null});
  else if (reading === 'missing') actions.reread({missing: text.split(';').map(code => code.trim()).filter(Boolean)});
  else if (reading === 'sheet') actions.reread({sheet: text || null, header_row: null});
  else if (reading) actions.reread({[reading]: text === '' ? null : target.type === 'number' ? Number(text) : text});
  else if (target.id === 'file' && target.files.length) {
    actions[target.dataset.purpose ?? 'upload'](target.files[0]);
    delete target.dataset.purpose;
    target.value = '';  // or the same file could not be chosen twice
  }
}

// Pressing a button leaves the field being typed in. Its change waits for the click, as a redraw would lose that.
function watchChanges() {
  let pressing = false, waiting = null;
  const release = () => {
    const event = waiting;
    pressing = waiting = null;
    if (event) onChange(event);
  };
  addEventListener('pointerdown', ({target}) => pressing = target.closest?.('[data-section] :is(button, label, summary)'), true);
  addEventListener('click', release, true);
  for (const type of ['pointerup', 'pointercancel']) addEventListener(type, () => setTimeout(release), true);
  addEventListener('change', event => pressing ? waiting = event : onChange(event));
  addEventListener('input', event => {
    if (event.target.type === 'range') simulate({strength: Number(event.target.value)}, {live: true});
    else if ('live' in event.target.dataset) onChange(event);
  });
  addEventListener('pagehide', () => document.activeElement?.blur());  // before the state is saved
}

// Once for each step of a lesson: its panel comes into view, and its button takes the keyboard.
let pointedAt;

function followLesson() {
  const {step, panelName: panel} = document.querySelector('.lesson[data-step]')?.dataset ?? {};
  const card = document.getElementById(`panel-${panel}`);
  if (step === pointedAt || (panel && !card?.checkVisibility())) return;
  pointedAt = step;
  card?.scrollIntoView({block: 'nearest'});
  if (document.activeElement === document.body) document.querySelector('.lesson .primary')?.focus();
}

function watchFiles() {
  const dragging = on => document.body.classList.toggle('dropping', on);
  addEventListener('dragover', event => {
    if (!event.dataTransfer.types.includes('Files')) return;
    event.preventDefault();
    dragging(true);
  });
  addEventListener('dragleave', event => event.relatedTarget || dragging(false));
  addEventListener('drop', event => {
    dragging(false);
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    actions.upload(event.dataTransfer.files[0]);
  });
  addEventListener('paste', event => {
    const text = event.clipboardData.getData('text/plain');
    if (!isTyping(event) && text.trim().includes('\n')) actions.upload(new File([text], 'pasted.tsv'));
  });
}

async function start(app) {
  app.style.setProperty('--scale', PROJECTED);
  load(JSON.parse(app.dataset.start));
  await actions.followLink();
  addEventListener('keydown', onKey);
  addEventListener('click', onClick);
  watchChanges();
  addEventListener('hashchange', actions.followLink);
  addEventListener('submit', event => {
    event.preventDefault();
    actions[event.target.dataset.submit](...new FormData(event.target).values());
  });
  addEventListener('pagehide', save);
  addEventListener('scrollend', () => refresh(), true);
  addEventListener('fitlens-settled', () => refreshGrid(actions.select));
  addEventListener('fitlens-settled', followLesson);
  addEventListener('fitlens-zoomed', () => refresh());
  addEventListener('dblclick', ({target}) => target.closest('.zoomed .plot') && actions.unzoom.call(target));
  watchFiles();
  watchPointer();
  new ResizeObserver(() => refresh()).observe(document.querySelector('.views'));
  new MutationObserver(() => refresh()).observe(document.documentElement, {attributeFilter: ['data-mantine-color-scheme']});
  actions.show({view: state.options.view ?? 'diagnose'});
}

// Dash renders the layout some time after this module runs.
(function whenRendered() {
  const app = document.getElementById('app');
  if (app?.querySelector('.views')) start(app);
  else setTimeout(whenRendered, 10);
})();
