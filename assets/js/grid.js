// Connects the Data view's AG Grid to the server and to the selection.

import {ask, cancellable, report} from './server.js';
import {same, state} from './state.js';

let api, shown, columns, anchor = 0;

const listing = filters => ({
  analysis: state.analysis, selection: state.selection, options: {subset: state.options.subset ?? 'all'}, filters,
});

const unsort = () => api.applyColumnState({defaultState: {sort: null}});

export const listedRows = () => ask('listed', listing(api.getFilterModel()));

export async function gridRows(request) {
  if (!request) throw dash_clientside.PreventUpdate;
  const {startRow, sortModel, filterModel} = request;
  const controller = new AbortController(), message = {...listing(filterModel), sort: sortModel, start: startRow};
  const giveUp = () => (controller.abort(), unsort());
  const reply = await cancellable(() => ask('rows', message, controller.signal), 'Sorting', giveUp, () => sortModel.length).catch(report);
  const {rowData = [], rowCount = 0} = reply ?? {};
  return [{rowData, rowCount}, !reply || same(columns, reply.columns) ? dash_clientside.no_update : columns = reply.columns];
}

function toggled({rowIndex, event}, selection) {
  const [first, last] = event.shiftKey ? [anchor, rowIndex].sort((a, b) => a - b) : [anchor = rowIndex, rowIndex];
  const rows = [];
  for (let k = first; k <= last; k++) rows.push(Number(api.getDisplayedRowAtIndex(k)?.data?.row));
  if (!event.shiftKey && selection.includes(rows[0])) return selection.filter(row => row !== rows[0]);
  return [...new Set([...selection, ...rows.filter(Boolean)])];
}

async function connect(select) {
  while (!api) api = await dash_ag_grid.getApiAsync('grid').catch(() => null);
  const choose = cell => select(selection => toggled(cell, selection));
  api.addEventListener('cellClicked', choose);
  api.addEventListener('cellKeyDown', cell => [' ', 'Enter'].includes(cell.event.key) && choose(cell));
}

// `select` takes a function from the old selection to the new.
export function refreshGrid(select) {
  if (!document.getElementById('grid-box').checkVisibility()) return;
  const before = shown, {analysis, selection, options: {subset}} = state;
  shown = {analysis, selection, subset};
  if (!before) return connect(select);
  if (!api || same(before, shown)) return;
  if (!same(before.analysis.source, analysis.source)) {  // its filters and sorting were for other columns
    api.setFilterModel(null);
    unsort();
  }
  const sameRows = before.subset === subset && (subset ?? 'all') === 'all' && same(before.analysis.source, analysis.source);
  if (sameRows && !api.isAnyFilterPresent()) api.refreshInfiniteCache();
  else api.onFilterChanged();
}
