import { invoke, isTauri } from '@tauri-apps/api/core';
import { post } from './browser';
import type { Commands, ErrorReply } from './types';

export type Command = keyof Commands;
export type Params<C extends Command> = Commands[C]['params'];
export type Reply<C extends Command> = Commands[C]['reply'];

export interface CallOptions {
  study?: string;
  /** The task's name lets a client follow its progress and stop it. */
  task?: string;
  /** A browser gives up on the reply after this time. */
  timeoutMs?: number;
  /** The reply says what the command would do, and nothing is changed. */
  preview?: boolean;
}

export const inWindow = isTauri();

export const pause = (millis: number) => new Promise((resolve) => setTimeout(resolve, millis));

export function call<C extends Command>(command: C, params: Params<C>, options: CallOptions = {}): Promise<Reply<C>> {
  const { study, task, timeoutMs, preview } = options;
  if (inWindow) return invoke('call', { call: { command, params, study, task, preview } });
  // A server has only the one study.
  return post({ command, params, task, preview }, timeoutMs ? AbortSignal.timeout(timeoutMs) : undefined);
}

export function asError(thrown: unknown): ErrorReply {
  const fromEngine = typeof thrown === 'object' && thrown !== null && 'hint' in thrown;
  return fromEngine ? (thrown as ErrorReply) : { code: 'failed', message: String(thrown), hint: 'Please report it.' };
}
