// Keeps the Mantine pickers and the formula in step with the analysis.

import {state} from './state.js';

const known = {};  // each control's props, as last set or picked
const differs = (a, b) => JSON.stringify(a ?? null) !== JSON.stringify(b ?? null);
const valueOf = id => known[id]?.value ?? known[id]?.checked;

const mentions = (term, name) => term.match(/`(?:[^`\\]|\\.)*`|[^\s`:()+\-*/^,]+/g).includes(name);

export function showProps(controls) {
  for (const [id, props] of Object.entries(controls)) {
    if (id === 'formula' && document.activeElement.id === id) continue;
    if (differs(props, known[id]) || (id === 'formula' && props.value !== document.getElementById(id).value)) dash_clientside.set_props(id, known[id] = props);
  }
}

// Dash calls this for the app's own updates too; only a value that is news is the user's.
export function changesPicked(response, predictors, intercept, weights, label, colour) {
  const news = Object.entries({response, predictors, intercept, weights, label, colour})
    .filter(([id, value]) => known[id] && differs(value, valueOf(id)))
    .filter(([id]) => dash_clientside.callback_context.triggered.some(input => input.prop_id.startsWith(`${id}.`)));
  const changes = {};
  for (const [id, value] of news) {
    known[id] = {...known[id], [id === 'intercept' ? 'checked' : 'value']: value};
    if (typeof value === 'string' && document.activeElement.id === id) document.activeElement.blur();  // frees the X key
    if (id in state.analysis) changes[id] = value || null;
    else {
      const terms = [...intercept ? [] : ['0'], ...predictors.filter(term => !mentions(term, response))];
      changes.formula = `${response} ~ ${terms.join(' + ') || '1'}`;
    }
  }
  return changes;
}
