// Files to and from the server, with progress and a way to cancel.

import {announce, posting, request} from './server.js';
import {state} from './state.js';

export async function upload(file, digest = '') {
  const address = `upload?${new URLSearchParams({name: file.name, size: file.size, digest})}`;
  await request(address);
  // Of the two, only XMLHttpRequest reports the progress of an upload; fetch does not.
  const sending = new XMLHttpRequest();
  let cancelled = false;
  const cancel = () => sending.abort();
  announce(`Uploading ${file.name}`, 0, cancel);
  sending.open('POST', `api/${address}`);
  sending.responseType = 'json';
  sending.upload.onprogress = ({loaded, total}) => announce(`${loaded < total ? 'Uploading' : 'Reading'} ${file.name}`, loaded / total, cancel);
  sending.onabort = () => cancelled = true;
  await new Promise(done => {
    sending.onloadend = done;
    sending.send(file);
  });
  if (cancelled) throw new Error('The upload was cancelled.');
  if (sending.status !== 200) throw new Error(sending.response?.error ?? `${file.name} could not be uploaded. Please try again.`);
  announce(null);
  return sending.response;
}

export async function download(kind) {
  const {analysis, options} = state;
  const controller = new AbortController();
  announce('Preparing the file', 0.5, () => controller.abort() ?? announce(null));
  const response = await request(`download/${kind}`, posting({analysis, options}, controller.signal));
  const name = analysis.source.name.replace(/\.[^.]*$/, '') + response.headers.get('X-Name-Ending');
  const link = Object.assign(document.createElement('a'), {href: URL.createObjectURL(await response.blob()), download: name});
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  announce(null);
}
