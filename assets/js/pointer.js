// Clicks, boxes, lassos and hovers. Each goes to the server as coordinates, so it reaches every row.

import {nameOf, plotOf} from './panels.js';
import {aboutPicture, inTurn, isDrawn, mark} from './screen.js';
import {ask} from './server.js';
import {state} from './state.js';
import {stopSpinning, turn} from './turning.js';

const SLOP = 4;  // pixels that a click may wander
let drag = null, pointer = null, asking = false;

const cardAt = event => {
  const card = event.target.closest?.('.plot')?.closest('[data-panel]');
  return card && isDrawn(nameOf(card)) ? card : null;
};

function axesOf(card) {
  const {xaxis, yaxis} = plotOf(card)._fullLayout, box = plotOf(card).getBoundingClientRect();
  const left = box.x + xaxis._offset, top = box.y + yaxis._offset;
  return {
    toData: ([x, y]) => [xaxis.p2l(x - left), yaxis.p2l(y - top)],
    toScreen: ([x, y]) => [left + xaxis.l2p(x), top + yaxis.l2p(y)],
  };
}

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

async function hover() {
  if (asking) return;
  asking = true;
  for (let asked; pointer && pointer !== asked && isDrawn(nameOf(pointer.card));) {
    const {card, at} = asked = pointer, axes = axesOf(card), box = document.getElementById('hover');
    const reply = await ask('hover', aboutPicture({gesture: {panel: nameOf(card), outline: [axes.toData(at)]}})).catch(() => ({}));
    box.hidden = !reply.html || pointer?.card !== card;
    if (box.hidden) continue;
    const [x, y] = axes.toScreen(reply.at);
    box.innerHTML = reply.html;
    box.style.left = `${x + box.offsetWidth + 24 < innerWidth ? x + 16 : x - box.offsetWidth - 16}px`;
    box.style.top = `${Math.max(4, Math.min(y - 20, innerHeight - box.offsetHeight - 4))}px`;
  }
  asking = false;
}

export function watchPointer() {
  addEventListener('pointerdown', event => {
    const card = cardAt(event), tool = state.options.tool ?? 'box';
    if (!card || event.button) return;
    drag = {card, tool, path: [[event.clientX, event.clientY]], moved: false, ours: ['box', 'lasso'].includes(tool)};
    if (nameOf(card) === 'space' && tool === 'box' && !event.shiftKey) drag.tool = 'turn';
    stopSpinning();
    document.activeElement?.blur();
    if (drag.ours) event.preventDefault();  // keeps the gesture from Plotly, which does zooming and panning
  }, true);

  addEventListener('pointermove', event => {
    const at = [event.clientX, event.clientY], card = cardAt(event);
    if (!drag && card) {
      pointer = {card, at};
      return hover();
    }
    hideHover();
    if (!drag) return;
    drag.moved ||= Math.hypot(at[0] - drag.path[0][0], at[1] - drag.path[0][1]) > SLOP;
    if (!drag.moved) return;
    const [x, y] = drag.path.at(-1);
    drag.path.push(at);
    if (drag.tool === 'turn') turn(x - at[0], at[1] - y);
    else if (drag.ours) trace(outline(drag));
  });

  for (const type of ['pointerup', 'pointercancel']) addEventListener(type, event => {
    const ended = drag;
    drag = null;
    if (!ended) return;
    trace([]);
    if (type === 'pointercancel' || (ended.moved && !['box', 'lasso'].includes(ended.tool)) || !isDrawn(nameOf(ended.card))) return;
    const points = (ended.moved ? outline(ended) : ended.path).map(axesOf(ended.card).toData);
    const add = event.shiftKey || event.ctrlKey || event.metaKey;
    const picture = aboutPicture({gesture: {panel: nameOf(ended.card), outline: points, add}});
    inTurn(() => mark(picture));
  }, true);
}
