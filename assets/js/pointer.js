// Clicks, boxes, lassos and hovers. Each goes to the server as coordinates, so it reaches every row.

import {addPoint, movePoint, release} from './making.js';
import {axesOf, nameOf, plotOf} from './panels.js';
import {aboutPicture, inTurn, isDrawn, mark} from './screen.js';
import {ask} from './server.js';
import {state} from './state.js';
import {stopSpinning, turn} from './turning.js';

const PLOTLYS = ['zoom', 'pan'];  // the tools that Plotly handles
const reachOf = event => event.pointerType === 'touch' ? 22 : 10;  // pixels
let cursor, drag = null, pointer = null, asking = false;

const isLive = card => card.isConnected && isDrawn(nameOf(card)) && plotOf(card)?._fullLayout;
const cardAt = event => {
  const card = event.target.closest?.('.plot')?.closest('[data-panel]');
  return card && isLive(card) ? card : null;
};

function outline({path, tool}) {
  const [[x0, y0], [x1, y1]] = [path[0], path.at(-1)];
  return tool === 'lasso' ? path : [[x0, y0], [x1, y0], [x1, y1], [x0, y1]];
}

function trace(points) {
  document.querySelector('#outline polygon').setAttribute('points', points.join(' '));
}

export function hideHover() {
  pointer = null;
  document.getElementById('hover').hidden = true;
}

function showHover(card, {html, at}) {
  const box = document.getElementById('hover');
  box.hidden = !(html && card && isLive(card));
  if (box.hidden) return;
  const [x, y] = axesOf(card).toScreen(at);
  box.innerHTML = html;
  box.style.left = `${Math.max(4, x + box.offsetWidth + 24 < innerWidth ? x + 16 : x - box.offsetWidth - 16)}px`;
  box.style.top = `${Math.max(4, Math.min(y - 20, innerHeight - box.offsetHeight - 4))}px`;
}

async function hover() {
  if (asking) return;
  asking = true;
  for (let asked; pointer && pointer !== asked && isLive(pointer.card);) {
    const {card, at, reach} = asked = pointer, gesture = {panel: nameOf(card), outline: [axesOf(card).toData(at)], reach};
    const reply = await ask('hover', aboutPicture({gesture})).catch(() => ({}));
    showHover(card, pointer?.card === card ? reply : {});
  }
  asking = false;
}

// An arrow key: selects the next row that way, and says what it is.
export function stepTo(panel, way, add) {
  inTurn(async () => {
    if (!isDrawn(panel)) return;
    const row = state.selection.includes(cursor) ? cursor : state.selection[0];
    const reply = await ask('hover', aboutPicture({gesture: {panel, way, row}}));
    if (!reply.row) return;
    state.selection = [...new Set([...add ? state.selection : [], cursor = reply.row])];
    await mark();
    showHover(document.getElementById(`panel-${panel}`), reply);
  });
}

function toolFor(card, event, at) {
  const tool = state.options.tool ?? 'box';
  if (tool !== 'box' || event.shiftKey) return {tool};
  if (nameOf(card) === 'space') return {tool: 'turn'};
  if (nameOf(card) !== 'sandbox') return {tool};
  const distances = state.analysis.source.points.map(axesOf(card).toScreen).map(([x, y]) => Math.hypot(x - at[0], y - at[1]));
  const least = Math.min(...distances);
  return least < 1.5 * reachOf(event) ? {tool: 'move', row: distances.indexOf(least) + 1} : {tool, adds: true};
}

function onDown(event) {
  const card = cardAt(event), at = [event.clientX, event.clientY];
  if (!card || event.button || !event.isPrimary) return;
  stopSpinning();
  card.focus({preventScroll: true, focusVisible: false});
  drag = {card, path: [at], moved: false, ...toolFor(card, event, at)};
  if (!PLOTLYS.includes(drag.tool)) event.preventDefault();  // keeps the gesture from Plotly
}

function onMove(event) {
  const at = [event.clientX, event.clientY], card = cardAt(event);
  if (!drag && card) {
    pointer = {card, at};
    return hover();
  }
  hideHover();
  if (!drag || !(drag.moved ||= Math.hypot(at[0] - drag.path[0][0], at[1] - drag.path[0][1]) > reachOf(event) / 2.5)) return;
  const [x, y] = drag.path.at(-1);
  drag.path.push(at);
  if (!isLive(drag.card)) return;
  if (drag.tool === 'move') movePoint(drag.row, axesOf(drag.card).toData(at));
  else if (drag.tool === 'turn') {
    state.live = true;
    turn(x - at[0], at[1] - y);
  } else if (!PLOTLYS.includes(drag.tool)) trace(outline(drag));
}

function onUp(event) {
  const ended = drag;
  drag = null;
  if (!ended) return;
  const {card, moved, tool, path} = ended, reach = reachOf(event);
  trace([]);
  release();
  if (event.type === 'pointercancel' || (moved && !['box', 'lasso'].includes(tool)) || !isLive(card)) return;
  const points = (moved ? outline(ended) : path).map(axesOf(card).toData);
  if (ended.adds && !moved) return addPoint(points[0]);
  const add = event.shiftKey || event.ctrlKey || event.metaKey;
  const picture = aboutPicture({gesture: {panel: nameOf(card), outline: points, add, reach}});
  inTurn(() => mark(picture));
  if (event.pointerType === 'touch' && !moved) {  // a finger cannot hover
    pointer = {card, at: path[0], reach};
    hover();
  }
}

export function watchPointer() {
  addEventListener('pointerdown', event => event.pointerType === 'touch' && hideHover(), true);
  addEventListener('pointerdown', onDown, true);
  addEventListener('pointermove', onMove);
  addEventListener('pointerup', onUp, true);
  addEventListener('pointercancel', onUp, true);
}
