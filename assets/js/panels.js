// Owns the Plotly graphs. The server says what to draw; this only hands it to Plotly.

import {fill} from './sections.js';

const CONFIG = {displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: false, showAxisDragHandles: false};
const AT_ONCE = {mode: 'immediate', transition: {duration: 0}, frame: {duration: 0, redraw: false}};
const drawn = new Map();  // by card: its graph, a spare one, and its axes

export const nameOf = card => card.id.slice('panel-'.length);
export const plotOf = card => card.querySelector('.plot');
export const PROJECTED = 1.45;
export const scale = () => document.getElementById('app').hasAttribute('data-projector') ? PROJECTED : 1;
const cardNamed = name => document.getElementById(`panel-${name}`);

// A card that has been put in afresh needs drawing, even if it asks for the same picture as the last.
const serials = new WeakMap();
let made = 0;

export function serialOf(name) {
  const card = cardNamed(name);
  if (card && !serials.has(card)) serials.set(card, ++made);
  return serials.get(card);
}

// The panels on or near the screen, as the server needs to know them.
export function visiblePanels() {
  const panels = {}, larger = scale();
  for (const card of document.querySelectorAll('[data-panel]')) {
    const {width, height, top, bottom} = card.querySelector('.stage').getBoundingClientRect();
    const size = {width: Math.floor(width / larger), height: Math.floor(height / larger)};
    if (size.width >= 100 && size.height >= 70 && bottom > -200 && top < innerHeight + 200) {
      panels[nameOf(card)] = {...JSON.parse(card.dataset.panel), ...size, axes: drawn.get(card)?.axes};
    }
  }
  return panels;
}

// Draws the likely next picture out of sight, so that showing it is a swap.
export function preparePanel(name, drawing, tool) {
  const panel = drawn.get(cardNamed(name));
  if (!panel || drawing.trouble) return;
  const spares = document.getElementById('spares');
  spares.append((panel.spare ??= newGraph(spares)).plot);
  render(panel.spare, drawing, tool);
}

export function paintPanel(name, drawing, tool) {
  const card = cardNamed(name);
  if (!card) return;
  fill(card.querySelector('header'), drawing.heading);
  card.querySelector('.trouble').textContent = drawing.trouble ?? '';
  card.classList.toggle('zoomed', Boolean(drawing.axes?.zoomed));
  if (drawing.trouble) return discard(card);
  if (!drawn.has(card)) drawn.set(card, {graph: newGraph(card.querySelector('.stage'))});
  const panel = Object.assign(drawn.get(card), {axes: drawing.axes}), {graph, spare} = panel;
  if (spare?.drawing !== drawing) return render(graph, drawing, tool);
  graph.plot.replaceWith(spare.plot);
  Object.assign(panel, {graph: spare, spare: graph});
}

export function axesOf(card) {
  const {xaxis, yaxis} = plotOf(card)._fullLayout, box = plotOf(card).getBoundingClientRect(), k = scale();
  return {
    toData: ([x, y]) => [xaxis.p2l((x - box.x) / k - xaxis._offset), yaxis.p2l((y - box.y) / k - yaxis._offset)],
    toScreen: ([x, y]) => [box.x + k * (xaxis._offset + xaxis.l2p(x)), box.y + k * (yaxis._offset + yaxis.l2p(y))],
  };
}

// Plain circles over the selected rows, for the few frames that Plotly takes to draw them properly.
export function sketchMarks(marks) {
  const cards = Object.keys(marks).map(cardNamed).filter(card => drawn.has(card) && plotOf(card)._fullLayout && !document.querySelector('.enlarged'));
  document.querySelector('#outline g').innerHTML = cards.flatMap(card => {
    const {x, y, marker} = marks[nameOf(card)].data[0], {toScreen} = axesOf(card);
    return x.map((_, k) => `<circle transform="translate(${toScreen([x[k], y[k]])})" r="${scale() * marker.size[k] / 2}"/>`);
  }).join('');
}

export function paintMarks(name, marks, tool) {
  const graph = drawn.get(cardNamed(name))?.graph;
  if (graph) render(graph, {...graph.drawing, marks}, tool);
}

export function unzoom(card) {
  if (drawn.has(card)) drawn.get(card).axes = undefined;
}

// Centres on the row, if it is marked in this panel.
export function zoomBy(card, factor, row) {
  const panel = drawn.get(card), marked = panel?.graph.drawing.marks.data[0], k = marked?.customdata.indexOf(row);
  if (!panel) return;
  const axes = panel.axes ?? panel.graph.drawing.axes;
  const around = ([low, high], centre = (low + high) / 2) => [-1, 1].map(side => centre + side * factor * (high - low) / 2);
  panel.axes = {...axes, x: around(axes.x, marked.x[k]), y: around(axes.y, marked.y[k]), zoomed: true};
}

export function discardRemoved() {
  for (const card of drawn.keys()) if (!card.isConnected) discard(card);
}

function discard(card) {
  const {graph, spare} = drawn.get(card) ?? {};
  for (const {plot, idle} of [graph, spare].filter(Boolean)) idle.then(() => Plotly.purge(plot).remove());
  drawn.delete(card);
}

function newGraph(parent) {
  const plot = parent.appendChild(Object.assign(document.createElement('div'), {className: 'plot'}));
  return {plot, idle: Promise.resolve()};
}

// Plotly's calls are asynchronous and can overtake one another, so each graph takes them in turn.
function render(graph, drawing, tool) {
  const {idle} = graph;
  graph.drawing = drawing;
  graph.idle = idle.then(() => graph.drawing === drawing && draw(graph, tool)).catch(console.error);
  graph.begun = idle.then(() => {});
}

function draw(graph, tool) {
  const {plot, drawing: {figure, marks}, ...before} = graph;
  const data = [...figure.data, ...marks.data], images = [...figure.layout.images, ...marks.images];
  const layout = {...figure.layout, images, dragmode: ['zoom', 'pan'].includes(tool) && tool};
  const shape = JSON.stringify([{...layout, images: images.map(image => [image.x, image.y])}, data.map(trace => trace.meta)]);
  Object.assign(graph, {shape, data});
  if (shape !== before.shape) {
    const drawing = Plotly.react(plot, structuredClone(data), structuredClone(layout), CONFIG);
    if (!before.data) plot.on('plotly_relayout', change => zoomed(graph, change));
    return drawing;
  }
  // Where only the points have moved, moving them costs a third of drawing everything.
  for (const element of plot.querySelectorAll('image')) {
    const k = element.__data__._index, {source} = images[k];
    if (plot.layout.images[k].source !== source) element.href.baseVal = plot.layout.images[k].source = source;
  }
  const traces = [...data.keys()].filter(k => data[k] !== before.data[k]);
  for (const k of traces) if (!data[k].x.length) plot.querySelector(`.trace${plot._fullData[k].uid}`)?.remove();  // animate leaves these behind
  return Plotly.animate(plot, {data: traces.map(k => data[k]), traces}, AT_ONCE);
}

// The legend explains only what these drawings hold.
export function trimLegend(drawings) {
  const present = new Set(drawings.flatMap(({figure}) => figure?.data ?? []).filter(trace => trace.x.length).map(trace => trace.meta));
  for (const key of document.querySelectorAll('.legend [data-trace]')) key.hidden = !present.has(key.dataset.trace) && key.dataset.trace !== 'excluded';
}

export const allPainted = () => Promise.all([...drawn.values()].map(panel => panel.graph.begun));

function zoomed(graph, change) {
  const panel = drawn.get(graph.plot.closest('[data-panel]')), {xaxis, yaxis} = graph.plot.layout;
  if (!panel || !Object.keys(change).some(key => key.includes('axis.range'))) return;
  panel.axes = {...graph.drawing.axes, x: [...xaxis.range], y: [...yaxis.range], zoomed: true};
  graph.shape = null;
  dispatchEvent(new Event('fitlens-zoomed'));
}

// The image carries the panel's title and the page's legend, as it will be seen without them.
export function saveImage(card, format) {
  const {data, layout} = plotOf(card) ?? {}, heading = card.querySelector('h2');
  if (!data) return;
  const keys = [...document.querySelectorAll('.legend span')].filter(key => !key.dataset.trace || data.some(t => t.meta === key.dataset.trace && t.x.length));
  const entries = keys.map(({firstChild: glyph, innerHTML}, k) => (k % Math.floor(layout.width / 110) ? '    ' : '<br>')
    + `<span style="color:${getComputedStyle(glyph).color}">${glyph.textContent}</span> ${innerHTML.split('</i>')[1]}`).join('').slice(4);
  const [above, below] = [32, 15 * entries.split('<br>').length + 6], {margin} = layout, height = layout.height + above + below;
  const title = {text: heading.innerHTML, x: 0.03, y: 1 - 12 / height, yanchor: 'top', font: {size: 14, color: getComputedStyle(heading).color}};
  const legend = {text: entries, xref: 'paper', yref: 'paper', x: 0, y: 0, yanchor: 'top', yshift: -margin.b, align: 'left', showarrow: false, font: {size: 10}};
  const whole = {...layout, title, height, annotations: [legend], margin: {...margin, t: margin.t + above, b: margin.b + below}};
  const size = {width: layout.width, height, scale: format === 'png' ? 3 : 1};
  Plotly.downloadImage({data, layout: whole, config: CONFIG}, {format, filename: `fitlens-${nameOf(card)}`, ...size});
}
