// What buttons and keys do. An element with data-action runs one of these, as `this`.

import {listedRows} from './grid.js';
import {saveImage, unzoom} from './panels.js';
import {inTurn, mark, refresh} from './screen.js';
import {cancel, forget} from './sections.js';
import {ask, report, request} from './server.js';
import {commit, excluding, restoring, state, step} from './state.js';
import {upload} from './upload.js';

const edit = change => inTurn(() => {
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

export const actions = {
  change: changes => edit(() => commit({...state.analysis, ...changes})),
  set: (field, key, value) => edit(() => {
    const {[key]: _, ...others} = state.analysis[field];
    commit({...state.analysis, [field]: value === '' ? others : {...others, [key]: value}});
  }),
  exclude: rows => editRows(rows, excluding),
  restore: rows => editRows(rows, restoring),
  restoreAll: () => actions.change({excluded: []}),
  undo: () => edit(() => step('past', 'future')),
  redo: () => edit(() => step('future', 'past')),
  select: rows => inTurn(() => {
    state.selection = typeof rows === 'function' ? rows(state.selection) : rows;
    return mark();
  }),
  selectListed: () => listedRows().then(actions.select, report),
  show(options) {
    Object.assign(state.options, options);
    if (options.view) dash_clientside.set_props('view', {value: options.view});
    refresh();
  },
  cancel,

  enlarge() {
    this.closest('[data-panel]').classList.toggle('enlarged');
    refresh();
  },
  unzoom() {
    unzoom(this.closest('[data-panel]'));
    refresh();
  },
  save(format) {
    saveImage(this.closest('[data-panel]'), format);
    this.closest('details').open = false;
  },

  dialog(name) {
    actions.closeDialog();
    forget(name);
    document.getElementById(`dialog-${name}`).showModal();
    refresh();
  },
  closeDialog: () => document.querySelector('dialog[open]')?.close(),
  open(analysis) {
    actions.closeDialog();
    edit(() => {
      commit(analysis);
      refresh({force: true});  // an upload may have brought back the data of an unchanged analysis
    });
  },
  useDraft: () => ask('open', {analysis: state.analysis, draft: state.draft}).then(actions.open, report),
  review(source) {
    state.draft = source;
    actions.dialog('preview');
  },
  reread(fields) {
    state.draft = {...state.draft, reading: {...state.draft.reading, ...fields}};
    refresh();
  },
  chooseFile: () => document.getElementById('file').click(),
  usePasted: () => actions.upload(new File([document.querySelector('#dialog-paste textarea').value], 'pasted.tsv')),
  upload: file => upload(file).then(({source, clean}) => {
    state.draft = source;
    if (source.key === state.analysis.source.key) actions.open(state.analysis);
    else if (clean) actions.useDraft();
    else actions.review(source);
  }).catch(error => {
    actions.closeDialog();
    report(error);
  }),
  async deleteUpload(key, name) {
    if (!confirm(`Delete ${name} from the server? Analyses of it will need it uploaded again.`)) return;
    await request(`upload/${key}`, {method: 'DELETE'}).catch(report);
    forget('uploads');
    refresh({force: true});
  },
};
