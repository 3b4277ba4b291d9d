import { asError, call, pause, type Command, type Params, type Reply } from '../api/client';
import type { ErrorReply, NamedTask, Progress } from '../api/types';

// Models may need every core, so progress is polled slowly and is not animated.
const POLL_MS = 500;
let started = 0;

/** Turns the stored cause of a failed run into an error, for a page that did not see the run end. */
export const lastRunError = (cause: string | null | undefined): ErrorReply | undefined =>
  cause
    ? { code: 'failed', message: `the last run stopped: ${cause}`, hint: 'Every answer so far is kept.' }
    : undefined;

/** Sentences about a finished job. A 0, as `count && sentence` gives, is left out. */
export type Outcome = (string | 0)[];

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
  async run<C extends Command>(
    command: C,
    params: Params<C>,
    study?: string,
    { preview = false } = {},
  ): Promise<Reply<C> | undefined> {
    const task = (this.#task = `${Date.now()}-${++started}`);
    [this.running, this.stopping, this.progress, this.error] = [true, false, null, undefined];
    const poll = setInterval(async () => {
      const progress = await call('task_progress', task).catch(() => null);
      if (progress && this.running) this.progress = progress;
    }, this.#pollMs);
    try {
      return await call(command, params, { study, task, preview });
    } catch (thrown) {
      const error = asError(thrown);
      if (error.code !== 'stopped') this.error = error;
    } finally {
      clearInterval(poll);
      this.running = false;
    }
  }

  /** Follows a task of one of these commands that began before the page was reloaded, then calls `ended`. */
  async follow(tasks: NamedTask[], commands: Command[], ended: () => void) {
    const found = tasks.find(({ name, command }) => commands.includes(command as Command) && name !== this.#task);
    if (!found || this.running) return;
    [this.#task, this.running, this.stopping, this.error] = [found.name, true, false, undefined];
    // A failed request does not mean that the task has ended.
    const poll = () => call('task_progress', found.name).catch(() => undefined);
    for (let progress = await poll(); progress !== null; progress = await poll()) {
      this.progress = progress ?? this.progress;
      await pause(this.#pollMs);
    }
    this.running = false;
    ended();
  }

  stop = () => {
    this.stopping = this.running;
    if (this.running) void call('stop_task', this.#task);
  };
}
