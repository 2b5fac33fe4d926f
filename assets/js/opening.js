// The actions that put another analysis on the screen: from a file, an example, a link or a lesson.

import {actions} from './actions.js';
import {edit} from './edits.js';
import {upload} from './files.js';
import {refresh} from './screen.js';
import {forget} from './sections.js';
import {announce, ask, report, request} from './server.js';
import {linkedState} from './sharing.js';
import {commit, excludedRows, state} from './state.js';

export const opening = {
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
  useDraft: () => ask('open', {analysis: state.analysis, draft: state.draft}).then(analysis => {
    const count = each => [each, ...Object.values(each.scenarios)].flatMap(excludedRows).length;
    if (analysis.formula === state.analysis.formula && count(analysis) < count(state.analysis)) {
      announce('Some excluded rows have changed or gone, so they are no longer excluded. Undo goes back to the earlier table.');
    }
    actions.open(analysis);
  }, report),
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
};
