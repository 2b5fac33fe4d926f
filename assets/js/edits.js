// The actions that change the analysis. Each is one step of undo.

import {inTurn, refresh} from './screen.js';
import {announce} from './server.js';
import {commit, excluding, restoring, same, state, step} from './state.js';

export const edit = change => inTurn(() => {
  change();
  refresh();
});

function editRows(rows, change) {
  edit(() => {
    const before = state.analysis;
    commit(change(before, rows ?? state.selection));
    if (!rows && state.analysis !== before) state.selection = [];
  });
}

export const edits = {
  change: changes => edit(() => {
    // A model has weights, AR(1) errors or a covariance matrix: choosing one lets go of the others.
    const cleared = changes.weights || changes.ar1 || changes.covariance ? {weights: null, ar1: null, covariance: null} : {};
    commit({...state.analysis, ...cleared, ...changes});
  }),
  set: (field, key, value) => edit(() => {
    const {[key]: _, ...others} = state.analysis[field];
    commit({...state.analysis, [field]: value === '' ? others : {...others, [key]: value}});
  }),
  exclude: (rows, reason) => editRows(rows, (analysis, chosen) => excluding(analysis, chosen, reason)),
  explain: (k, reason) => edit(() => {
    const {excluded} = state.analysis;
    commit({...state.analysis, excluded: excluded.map((group, at) => at === k ? {...group, reason} : group)});
  }),
  restoreGroup: k => edits.restore(state.analysis.excluded[k]?.rows ?? []),
  restore: rows => editRows(rows, restoring),
  restoreAll: () => edits.change({excluded: []}),
  undo: () => edit(() => step('past', 'future')),
  redo: () => edit(() => step('future', 'past')),
  keepScenario: name => edit(() => {
    const {version, source, kinds, bases, label, colour, scenarios, ...scenario} = state.analysis;
    if (Object.hasOwn(scenarios, name.trim())) announce(`This replaced the scenario “${name.trim()}”. Undo brings that back.`);
    if (name.trim()) commit({...state.analysis, scenarios: {...scenarios, [name.trim()]: scenario}});
  }),
  openScenario(name) {  // a reason given since it was kept stays
    const {scenarios: {[name]: scenario}, excluded} = state.analysis;
    const explained = group => !group.reason && excluded.find(other => same(other.rows, group.rows)) || group;
    edits.change({...scenario, excluded: scenario.excluded.map(explained)});
  },
};
