import { asError, call, type Command, type Params, type Reply } from '../api/client';
import type { ErrorReply, Progress } from '../api/types';

// Models may need every core, so the window looks seldom and does not animate.
const POLL_MS = 500;
let started = 0;

/** One action at a time, with its progress, its error and a way to stop it. */
export class Job {
  running = $state(false);
  stopping = $state(false);
  progress = $state.raw<Progress | null>(null);
  error = $state.raw<ErrorReply>();
  #task = '';
  #pollMs: number;

  constructor(pollMs = POLL_MS) {
    this.#pollMs = pollMs;
  }

  /** Gives undefined if it failed or was stopped. */
  async run<C extends Command>(command: C, params: Params<C>, study?: string): Promise<Reply<C> | undefined> {
    const task = (this.#task = `${Date.now()}-${++started}`);
    [this.running, this.stopping, this.progress, this.error] = [true, false, null, undefined];
    const poll = setInterval(async () => {
      const progress = await call('task_progress', task).catch(() => null);
      if (progress && this.running) this.progress = progress;
    }, this.#pollMs);
    try {
      return await call(command, params, { study, task });
    } catch (thrown) {
      const error = asError(thrown);
      if (error.code !== 'stopped') this.error = error;
    } finally {
      clearInterval(poll);
      this.running = false;
    }
  }

  stop = () => {
    this.stopping = this.running;
    if (this.running) void call('stop_task', this.#task);
  };
}
