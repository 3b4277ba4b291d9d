// Requests from a browser to the engine, and the secret that identifies the browser.

import type { Code, ErrorReply, RoomUpdate } from './types';

/** The server sends something every 15 seconds, so a longer silence means a lost connection. */
const LONGEST_SILENCE_MS = 35_000;

/** No reply came, so the request may or may not have had its effect. */
export class Unreachable implements ErrorReply {
  code: Code = 'failed';
  message = 'the host’s Moot cannot be reached';
  hint = 'Check that you are on the host’s network, and that they are still sharing.';
}

export const randomName = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(24)), (byte) => byte.toString(16).padStart(2, '0')).join('');

export const credentials = {
  bearer: () => localStorage.getItem('token') ?? localStorage.getItem('secret'),
  keepSecret: (secret: string) => localStorage.setItem('secret', secret),
  hasToken: () => localStorage.getItem('token') !== null,
  forgetToken: () => localStorage.removeItem('token'),

  /** The owner's token must not stay where a projector or a copied link would show it. */
  takeTokenFromAddress() {
    const token = new URLSearchParams(location.hash.slice(1)).get('token');
    if (!token) return false;
    localStorage.setItem('token', token);
    history.replaceState(null, '', location.pathname);
    return true;
  },
};

function unreachable(): never {
  throw new Unreachable();
}

async function request(path: string, init: RequestInit) {
  const bearer = credentials.bearer();
  const headers = { 'Content-Type': 'application/json', ...(bearer && { Authorization: `Bearer ${bearer}` }) };
  const response = await fetch(path, { ...init, headers }).catch(unreachable);
  if (!response.ok) throw (await response.json().catch(unreachable)).error ?? new Unreachable();
  return response;
}

export async function post<T>(
  call: { command: string; params: unknown; task?: string; preview?: boolean },
  signal?: AbortSignal,
) {
  const response = await request('/api/call', { method: 'POST', body: JSON.stringify(call), signal });
  return (await response.json().catch(unreachable)) as T;
}

/** Yields a room's server-sent events. They are parsed here because `EventSource` cannot send the secret. */
export async function* streamRoom(room: number, after: number, stop: AbortSignal): AsyncGenerator<RoomUpdate> {
  const controller = new AbortController();
  const abort = () => controller.abort();
  let silence = setTimeout(abort, LONGEST_SILENCE_MS);
  stop.addEventListener('abort', abort);
  try {
    const { body } = await request(`/api/events?room=${room}&after=${after}`, { signal: controller.signal });
    const reader = (body ?? unreachable()).pipeThrough(new TextDecoderStream()).getReader();
    for (let unfinished = ''; ;) {
      const chunk = (await reader.read().catch(unreachable)).value ?? unreachable();
      clearTimeout(silence);
      silence = setTimeout(abort, LONGEST_SILENCE_MS);
      const fields = (unfinished + chunk).split('\n');
      unfinished = fields.pop() ?? '';
      for (const field of fields) if (field.startsWith('data:')) yield JSON.parse(field.slice('data:'.length));
    }
  } finally {
    clearTimeout(silence);
    stop.removeEventListener('abort', abort);
    abort();
  }
}
