// Turns the three-dimensional panel. The server draws each view, like any other picture.

import {refresh} from './screen.js';
import {state} from './state.js';

let spinning = null;

export function turn(around, above) {
  const [azimuth, elevation] = (state.options['space.turn'] ?? '35,20').split(',').map(Number);
  state.options['space.turn'] = [(azimuth + around) % 360, Math.max(-90, Math.min(90, elevation + above))].map(Math.round).join();
  refresh();
}

export function stopSpinning() {
  if (spinning) state.live = false;
  spinning = clearInterval(spinning);
}

export function spin() {
  if (spinning) return stopSpinning();
  state.live = true;
  spinning = setInterval(() => document.getElementById('panel-space')?.checkVisibility() ? turn(2, 0) : stopSpinning(), 60);
}
