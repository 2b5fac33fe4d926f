// What buttons and keys do. An element with data-action runs one of these, as `this`.

import {listedRows} from './grid.js';
import {addPoint, removePoints, simulate} from './making.js';
import {saveImage, unzoom} from './panels.js';
import {inTurn, isFolded, mark, refresh} from './screen.js';
import {cancel, forget} from './sections.js';
import {announce, ask, report, request} from './server.js';
import {copy, linkAddress, linkedState} from './sharing.js';
import {commit, excluding, restoring, state, step} from './state.js';
import {spin, turn} from './turning.js';
import {download, upload} from './files.js';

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
  restoreGroup: k => actions.restore(state.analysis.excluded[k]?.rows ?? []),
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
  reveal(options, panel, rows) {
    document.querySelector('.enlarged')?.classList.remove('enlarged');
    actions.show(options);
    if (rows) actions.select(rows);
    const glow = {boxShadow: ['0 0 0 3px var(--selected)', '0 0 0 3px var(--selected)', 'none']};
    document.getElementById(`panel-${panel}`)?.animate(glow, 2500);
  },

  keepScenario: name => edit(() => {
    const {version, source, kinds, bases, label, colour, scenarios, ...scenario} = state.analysis;
    if (name.trim()) commit({...state.analysis, scenarios: {...scenarios, [name.trim()]: scenario}});
  }),
  openScenario: name => actions.change(state.analysis.scenarios[name]),
  download: kind => inTurn(() => void download(kind).catch(report)),
  copy(text, html) {
    if (!copy(text, html)) return announce('This browser does not let the page copy. Select the text and copy it yourself.');
    this.dataset.copied = '';
    setTimeout(() => delete this.dataset.copied, 1500);
  },
  copyLink: () => inTurn(async () => {
    const address = await linkAddress(), local = /^(localhost|127\.|\[::1])/.test(location.hostname);
    if (!copy(address)) return announce(address);
    announce(`Link copied. Anyone who has it can read the data${local ? ', but this address works only on this computer' : ''}.`);
  }),
  followLink: () => linkedState().then(linked => linked && actions.open(linked.analysis, {view: 'diagnose', ...linked.options})),

  visit: (analysis, options) => edit(() => {
    const {points, simulation} = state.analysis.source;
    if (!(state.options['lesson.name'] || points || simulation)) state.parked = state.analysis;
    commit(analysis);
    state.selection = [];
    actions.reveal(options);
  }),
  leave: () => edit(() => {
    commit(state.parked ?? JSON.parse(document.getElementById('app').dataset.start));
    actions.show({'view': 'lessons', 'lesson.name': ''});
  }),
  addPoint,
  removePoints,
  simulate,
  toggle: option => actions.show({[option]: state.options[option] ? '' : 'yes', 'fold.left': '', 'fold.right': ''}),
  fold: side => actions.show({[`fold.${side}`]: isFolded(side) ? 'no' : 'yes'}),

  cancel,
  resume(name) {
    forget(name);
    refresh();
  },
  turn,
  spin,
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
  open(analysis, options = {}) {
    actions.closeDialog();
    edit(() => {
      if (analysis.source.key !== state.analysis.source.key) {  // choices and typed text were about other columns
        for (const name in state.options) if (/^(?!guide\.|fold\.).*\./.test(name)) delete state.options[name];
      }
      commit(analysis);
      actions.show({'lesson.name': '', ...options});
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
  chooseFile(purpose = 'upload') {
    const input = document.getElementById('file');
    input.dataset.purpose = purpose;
    input.oncancel = () => delete input.dataset.purpose;
    input.click();
  },
  covariance: file => upload(file).then(({source}) => actions.change({covariance: source}), report),
  rows: file => upload(file).then(({source}) => actions.show({'predict.file': JSON.stringify(source)}), report),
  usePasted: () => actions.upload(new File([document.querySelector('#dialog-paste textarea').value], 'pasted.tsv')),
  upload: file => upload(file, state.analysis.source.digest ?? '').then(({source, clean, wanted, analysis}) => {
    if (wanted) return actions.open({...state.analysis, source: {...state.analysis.source, key: source.key}});
    state.draft = source;
    const earlier = [state.parked, ...state.past, state.analysis].findLast(each => source && each?.source.key === source.key);
    if (analysis ?? earlier) actions.open(analysis ?? earlier);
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
