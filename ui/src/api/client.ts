import { invoke } from '@tauri-apps/api/core';
import type { Commands, ErrorReply } from './types';

export type Command = keyof Commands;
export type Params<C extends Command> = Commands[C]['params'];
export type Reply<C extends Command> = Commands[C]['reply'];

export interface CallOptions {
  study?: string;
  /** A name by which the work can be followed and stopped. */
  task?: string;
}

export function call<C extends Command>(command: C, params: Params<C>, options: CallOptions = {}): Promise<Reply<C>> {
  return invoke('call', { call: { command, params, ...options } });
}

export function asError(thrown: unknown): ErrorReply {
  const fromEngine = typeof thrown === 'object' && thrown !== null && 'hint' in thrown;
  return fromEngine ? (thrown as ErrorReply) : { code: 'failed', message: String(thrown), hint: 'Please report it.' };
}
