// All of a tab's state. The server keeps none, so a reload or a restart loses nothing.

const HISTORY = 200;
export const state = {analysis: null, past: [], future: [], selection: [], options: {}, draft: null,
  parked: null,  // the user's own analysis, during a lesson or in the sandbox
  live: false,  // something is being dragged, so a picture that is slightly behind is better than none
};
let storageKey;

export const same = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);
const texts = new WeakMap();  // an analysis never changes, and may list a million rows
export const textOf = analysis => texts.get(analysis) ?? texts.set(analysis, JSON.stringify(analysis)).get(analysis);
export const excludedRows = analysis => analysis.excluded.flatMap(group => group.rows);

export function commit(analysis) {
  if (same(analysis, state.analysis)) return;
  state.past = [...state.past, state.analysis].slice(-HISTORY);
  state.future = [];
  adopt(analysis);
}

export function step(from, to) {
  if (!state[from].length) return;
  state[to].push(state.analysis);
  adopt(state[from].pop());
}

// Whether a row's number means the same in both, as it does when a sandbox point has only moved.
const identity = ({source: {key, reading, points, simulation}}) => [key, reading, points?.length, simulation?.rows];
export const sameRows = (a, b) => same(identity(a), identity(b));

function adopt(analysis) {
  if (!sameRows(analysis, state.analysis)) state.selection = [];
  state.analysis = analysis;
}

export function excluding(analysis, rows, reason = '') {
  const already = new Set(excludedRows(analysis)), added = rows.filter(row => !already.has(row));
  if (!added.length) return analysis;
  return {...analysis, excluded: [...analysis.excluded, {rows: added, reason}]};
}

export function restoring(analysis, rows) {
  const back = new Set(rows);
  const groups = analysis.excluded.map(group => ({...group, rows: group.rows.filter(row => !back.has(row))}));
  return {...analysis, excluded: groups.filter(group => group.rows.length)};
}

// Work is stored under what the server was started on, so another file opens afresh.
export function load(start) {
  storageKey = `fitlens ${start.source.key} ${start.formula}`;
  Object.assign(state, JSON.parse(sessionStorage.getItem(storageKey), unpack) ?? {analysis: start});
}

// When storage is full, the oldest history goes first. Returns whether the analysis itself was stored.
export function save() {
  for (let steps = HISTORY; steps >= 0.5; steps /= 2) {
    const recent = list => steps < 1 ? [] : list.slice(-steps);
    const kept = {analysis: state.analysis, past: recent(state.past), future: recent(state.future), options: state.options, parked: state.parked};
    try {
      sessionStorage.setItem(storageKey, JSON.stringify(kept, pack));
      return true;
    } catch { /* try again with less */ }
  }
  return false;
}

// A long list of rows is stored as one bit a row, to fit the 5 MB that browsers allow.
const packed = new WeakMap();

function pack(key, rows) {
  if (key !== 'rows' || !Array.isArray(rows) || rows.length < 20000) return rows;
  if (!packed.has(rows)) {
    const bytes = new Uint8Array((rows.reduce((a, b) => Math.max(a, b)) >> 3) + 1);
    for (const row of rows) bytes[row >> 3] |= 1 << (row & 7);
    packed.set(rows, btoa(Array.from(bytes, byte => String.fromCharCode(byte)).join('')));
  }
  return [packed.get(rows)];
}

function unpack(key, value) {
  if (key !== 'rows' || !Array.isArray(value) || typeof value[0] !== 'string') return value;
  const bytes = atob(value[0]), rows = [];
  for (let row = 0; row < 8 * bytes.length; row++) if (bytes.charCodeAt(row >> 3) >> (row & 7) & 1) rows.push(row);
  return rows;
}
