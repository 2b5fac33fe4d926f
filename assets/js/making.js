// The sandbox's points and the generator's settings. Both are part of the analysis's source.

import {refresh} from './screen.js';
import {commit, state} from './state.js';

const inside = value => Math.round(100 * Math.min(10, Math.max(0, value))) / 100;
const withSource = (changes, more) => ({...state.analysis, ...more, source: {...state.analysis.source, ...changes}});

// A drag is one step of undo however long it lasts, and is drawn as it goes.
function follow(analysis) {
  if (state.live) state.analysis = analysis;
  else commit(analysis);
  state.live = true;
  refresh();
}

export function release() {
  if (!state.live) return;
  state.live = false;
  refresh({force: true});
}

export function movePoint(row, at) {
  follow(withSource({points: state.analysis.source.points.with(row - 1, at.map(inside))}));
  state.selection = [row];
}

export function nudgePoint(across, up) {
  const [row] = state.selection, point = state.analysis.source.points?.[row - 1];
  if (point) movePoint(row, [point[0] + across, point[1] + up]);
  release();
}

export function addPoint(at) {
  const points = [...state.analysis.source.points, at.map(inside)];
  commit(withSource({points}));
  state.selection = [points.length];
  refresh();
}

export function removePoints(rows = state.selection) {
  const points = state.analysis.source.points?.filter((_, k) => !rows.includes(k + 1));
  if (!points?.length || !rows.length) return;
  commit(withSource({points}, {excluded: []}));  // the rest are renumbered
  refresh();
}

export function simulate(changes, {live = false} = {}) {
  const simulation = {...state.analysis.source.simulation, ...changes};
  const newRows = 'seed' in changes || 'rows' in changes;
  follow(withSource({simulation}, newRows && {excluded: []}));
  if (!live) release();
}
