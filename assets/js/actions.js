// What buttons and keys do. An element with data-action runs one of these, as `this`.

import {edits} from './edits.js';
import {download} from './files.js';
import {listedRows} from './grid.js';
import {addPoint, removePoints, simulate} from './making.js';
import {opening} from './opening.js';
import {saveImage, unzoom} from './panels.js';
import {inTurn, isFolded, mark, refresh} from './screen.js';
import {cancel, forget} from './sections.js';
import {announce, report} from './server.js';
import {copy, linkAddress} from './sharing.js';
import {state} from './state.js';
import {spin, turn} from './turning.js';

export const actions = {
  ...edits,
  ...opening,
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
};
