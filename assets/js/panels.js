// Owns the Plotly graphs. The server says what to draw; this only hands it to Plotly.

import {fill} from './sections.js';

const CONFIG = {displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: false, showAxisDragHandles: false};
const drawn = new Map();  // by card: its figure, marks and axes

export const nameOf = card => card.id.slice('panel-'.length);
export const plotOf = card => card.querySelector('.plot');
const cardNamed = name => document.getElementById(`panel-${name}`);

// The panels on or near the screen, as the server needs to know them.
export function visiblePanels() {
  const panels = {};
  for (const card of document.querySelectorAll('[data-panel]')) {
    const {width, height, top, bottom} = card.querySelector('.stage').getBoundingClientRect();
    if (width >= 100 && height >= 80 && bottom > -200 && top < innerHeight + 200) {
      const size = {width: Math.floor(width), height: Math.floor(height)};
      panels[nameOf(card)] = {...JSON.parse(card.dataset.panel), ...size, axes: drawn.get(card)?.axes};
    }
  }
  return panels;
}

export function paintPanel(name, {heading, trouble, ...drawing}, tool, zoomed) {
  const card = cardNamed(name);
  if (!card) return;
  fill(card.querySelector('header'), heading);
  card.querySelector('.trouble').textContent = trouble ?? '';
  card.classList.toggle('zoomed', Boolean(drawing.axes?.zoomed));
  if (trouble) return discard(card);
  const first = !drawn.has(card);
  drawing.figure.layout.dragmode = ['zoom', 'pan'].includes(tool) && tool;
  render(card, drawing);
  if (first) plotOf(card).on('plotly_relayout', change => {
    if (!Object.keys(change).some(key => key.includes('axis.range'))) return;
    const {xaxis, yaxis} = plotOf(card).layout;
    setAxes(card, {...drawn.get(card).axes, x: [...xaxis.range], y: [...yaxis.range], zoomed: true});
    zoomed();
  });
}

export function paintMarks(name, marks) {
  const card = cardNamed(name);
  if (drawn.has(card)) render(card, {...drawn.get(card), marks});
}

export function setAxes(card, axes) {
  if (drawn.has(card)) drawn.get(card).axes = axes;
}

export function discardRemoved() {
  for (const card of drawn.keys()) if (!card.isConnected) discard(card);
}

function discard(card) {
  if (drawn.delete(card)) Plotly.purge(plotOf(card));
}

function render(card, drawing) {
  const {figure, marks} = drawing;
  const data = [...figure.data, ...marks.data], layout = {...figure.layout, images: [...figure.layout.images, ...marks.images]};
  drawn.set(card, drawing);
  Plotly.react(plotOf(card), data, layout, CONFIG);
}

export function saveImage(card, format) {
  const {data, layout} = plotOf(card), heading = card.querySelector('h2'), room = 32;
  if (!data) return;
  const title = {text: heading.innerHTML, x: 0.03, font: {size: 14, color: getComputedStyle(heading).color}};
  const titled = {...layout, title, height: layout.height + room, margin: {...layout.margin, t: layout.margin.t + room}};
  const size = {width: titled.width, height: titled.height, scale: format === 'png' ? 3 : 1};
  Plotly.downloadImage({data, layout: titled, config: CONFIG}, {format, filename: `fitlens-${nameOf(card)}`, ...size});
}
