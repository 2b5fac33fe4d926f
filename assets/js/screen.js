// Brings the screen into step with the state: one request at a time, and a late reply never paints.

import {showProps} from './controls.js';
import {allPainted, discardRemoved, paintMarks, paintPanel, preparePanel, scale, serialOf, sketchMarks, trimLegend, visiblePanels} from './panels.js';
import {dropStaleSections, fillSections, loadSlowSections, visibleSections} from './sections.js';
import {announce, ask as send, cancellable, report, SLOW} from './server.js';
import {excluding, same, sameRows, save, state, step, textOf} from './state.js';

const AFTERWARDS = 80;  // ms: leaves the next frames to the panels
let painted = null;  // the message whose reply is on the screen, with the axes that it came back with
let ahead = null;  // the reply for the analysis without the selection, asked for in advance
let drawing = false, asking, afterwards, queued = 0, gestures = Promise.resolve();

const nextFrame = () => new Promise(done => document.hidden ? done() : requestAnimationFrame(() => setTimeout(done)));
const modelOf = analysis => ({...analysis, excluded: null, scenarios: null});
// No picture depends on the scenarios, which may each list many rows.
const ask = (path, sent, signal) => send(path, {...sent, analysis: {...sent.analysis, scenarios: {}}}, signal);

function message(analysis, selection) {
  return {
    analysis, selection,
    options: {...state.options},
    theme: document.documentElement.dataset.mantineColorScheme === 'dark' ? 'dark' : 'light',
    density: Math.min(Math.max(devicePixelRatio * scale(), 1), 2),
    panels: visiblePanels(),
    sections: visibleSections('draw', 'selection'),
    pickers: !painted?.key || !same(modelOf(analysis), modelOf(painted.analysis)),
  };
}

// What a picture depends on. Axes that merely hold still are the result of drawing, not a cause.
const keyOf = ({analysis, selection, pickers, panels, ...rest}) => textOf(analysis) + JSON.stringify([rest,
  Object.entries(panels).map(([name, panel]) => [name, serialOf(name), {...panel, axes: panel.axes?.zoomed ? panel.axes : null}])]);

export async function refresh({force = false} = {}) {
  if (force && painted) painted.key = ahead = null;
  showState();
  if (drawing) {  // a long refit is given up as soon as nobody wants it, as after an undo or on leaving the view
    if (performance.now() - asking.since > SLOW && (asking.analysis !== state.analysis || !same(asking.options, state.options))) asking.controller.abort();
    return;
  }
  drawing = true;
  try {
    for (let sent, key; (key = keyOf(sent = message(state.analysis, state.selection))) !== painted?.key;) {
      document.getElementById('app').classList.add('busy');
      asking = {analysis: sent.analysis, options: sent.options, since: performance.now(), controller: new AbortController()};
      if (document.getElementById('app').dataset.watched) await send('watch', sent.analysis);  // a notebook is reading along
      const reply = await undoable(async () => (ahead?.key === key && !sent.selection.length && await ahead.reply)
        || ask('draw', sent, asking.controller.signal).catch(error => asking.controller.signal.aborted ? null : Promise.reject(error)));
      ahead = null;
      if (reply && (state.live || key === keyOf(message(state.analysis, state.selection)))) paint(sent, reply);
      else if (sent.pickers && painted) painted.key = null;  // the pickers may show a model that was taken back
      await allPainted();
    }
  } catch (error) {
    report(error);
  }
  drawing = false;
  document.getElementById('app').classList.remove('busy');
  settle();
}

const isOneStepOn = () => state.past.length > 0 && state.past.at(-1) === painted?.analysis;
const undoable = work => cancellable(work, 'Fitting', () => isOneStepOn() && (step('past', 'future'), refresh()), isOneStepOn);

// A side panel folds when the plots need its room, unless the user has said otherwise.
export const isFolded = side => (state.options[`fold.${side}`] ?? '')
  ? state.options[`fold.${side}`] === 'yes' : Boolean(state.options.projector) || innerWidth < (side === 'left' ? 1200 : 1000);

function showState() {
  const app = document.getElementById('app');
  app.toggleAttribute('data-projector', Boolean(state.options.projector));
  for (const side of ['left', 'right']) if (isFolded(side) !== (app.dataset[side] === 'folded')) app.dataset[side] = isFolded(side) ? 'folded' : '';
  const view = state.options.view ?? 'diagnose';
  for (const element of document.querySelectorAll('[data-view]')) element.toggleAttribute('hidden', element.dataset.view !== view);
  for (const button of document.querySelectorAll('[data-action=undo]')) button.disabled = !state.past.length;
  for (const button of document.querySelectorAll('[data-action=redo]')) button.disabled = !state.future.length;
  dropStaleSections(state);
  if (painted?.analysis !== state.analysis) delete app.dataset.rowsUsed;
}

function paint(sent, reply) {
  const panels = {};
  for (const [name, panel] of Object.entries(reply.panels ?? {})) {
    paintPanel(name, panel, state.options.tool);
    sent.panels[name].axes = panel.axes;
    if (panel.axes) panels[name] = sent.panels[name];
  }
  const key = keyOf(sent);
  fillSections(reply.sections);
  // Classes, as :has() on the whole page would cost a third of every refit.
  const {classList} = document.getElementById('app');
  classList.toggle('no-plots', !Object.keys(sent.panels).length);
  classList.toggle('asking-now', Boolean(document.querySelector('.lesson.asking, .view:not([hidden]) .lineup button:enabled')));
  trimLegend(Object.values(reply.panels ?? {}));
  discardRemoved();
  showProps(reply.props ?? {});
  painted = {...sent, analysis: state.live ? sent.analysis : state.analysis, panels, key, rowsUsed: reply.rowsUsed};
  if (state.live) return;
  if (!same(sent.selection, state.selection)) inTurn(() => mark());
  else if (state.selection.length) preview();
}

function settle() {
  const current = same(painted?.analysis, state.analysis), app = document.getElementById('app');
  if (current && !drawing && painted.rowsUsed) app.dataset.rowsUsed = painted.rowsUsed;
  clearTimeout(afterwards);
  afterwards = setTimeout(() => {
    if (!save()) announce('This browser cannot store the analysis, so a reload would lose it. Save it from the Export menu.');
    if (!state.live && !drawing) loadSlowSections(state, refresh);
    dispatchEvent(new Event('fitlens-settled'));
  }, AFTERWARDS);
}

// Gestures run in the order made, so an X pressed before its click is answered still finds the selection.
export function inTurn(gesture) {
  queued++;
  gestures = gestures.then(gesture).catch(report).finally(() => queued--);
}

// A question about the picture now on the screen, which may be older than the state.
export function aboutPicture(extra) {
  const {analysis, options, theme, density, panels} = painted;
  return {analysis, options, theme, density, panels, ...extra};
}

export const isDrawn = name => Boolean(painted?.panels[name]) && sameRows(painted.analysis, state.analysis);

// Shows the selection everywhere, after applying the gesture made on `picture`, if there is one.
export async function mark(picture = aboutPicture()) {
  if (!sameRows(picture.analysis, state.analysis)) return;
  const reply = await ask('select', {...picture, selection: state.selection, sections: visibleSections('selection')});
  state.selection = reply.selection;
  if (picture.gesture && queued === 1 && picture.panels === painted.panels) {
    sketchMarks(reply.marks);
    await nextFrame();
    await nextFrame();
    sketchMarks({});
  }
  if (picture.gesture && queued > 1) {  // an X may be waiting, which would make these marks pointless
    const {analysis} = state;
    return inTurn(() => state.analysis === analysis && mark());
  }
  if (picture.panels !== painted.panels) return mark();
  for (const [name, marks] of Object.entries(reply.marks)) paintMarks(name, marks, state.options.tool);
  await allPainted();
  fillSections(reply.sections);
  preview();
  settle();
}

// Previews the coefficients without the selection, then keeps that whole fit ready for the exclusion.
async function preview() {
  const {analysis, selection} = state, current = () => state.analysis === analysis && state.selection === selection;
  await nextFrame();  // the selection shows first
  if (!current()) return;
  const table = ask('draw', {analysis, selection, options: {preview: ''}, sections: [isFolded('right') ? 'brief' : 'coefficients']});
  const next = excluding(analysis, selection);
  if (next !== analysis && !drawing) {
    const sent = message(next, []);
    ahead = {key: keyOf(sent), reply: table.then(() => current() && ask('draw', sent)).catch(() => null)};
    ahead.reply.then(async reply => {
      for (const [name, panel] of Object.entries(reply?.panels ?? {})) {
        await new Promise(done => setTimeout(done));  // one at a time, so that input is never kept waiting
        if (current()) preparePanel(name, panel, sent.options.tool);
      }
    });
  }
  const reply = await table.catch(report);
  if (reply && current()) fillSections(reply.sections);
}
