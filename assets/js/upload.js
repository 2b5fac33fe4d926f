// Sends a file to the server as it is, showing progress.

import {announce, request} from './server.js';

export async function upload(file, digest = '') {
  const address = `upload?${new URLSearchParams({name: file.name, size: file.size, digest})}`;
  await request(address);
  announce(`Uploading ${file.name}`, 0);
  // Of the two, only XMLHttpRequest reports the progress of an upload; fetch does not.
  const sending = new XMLHttpRequest();
  sending.open('POST', `api/${address}`);
  sending.responseType = 'json';
  sending.upload.onprogress = ({loaded, total}) => announce(`${loaded < total ? 'Uploading' : 'Reading'} ${file.name}`, loaded / total);
  await new Promise(done => {
    sending.onloadend = done;
    sending.send(file);
  });
  if (sending.status !== 200) throw new Error(sending.response?.error ?? `${file.name} could not be uploaded. Please try again.`);
  announce(null);
  return sending.response;
}
