import { asError, call, inWindow, pause } from '../../api/client';
import type {
  DeskAction,
  Codebook,
  DeskItem,
  DeskView,
  ErrorReply,
  OwnAnswer,
  Pile,
  RecordingUpdate,
  Span,
  Value,
} from '../../api/types';
import { toggled } from '../../categories';
import { Job } from '../../state/job.svelte';
import { session } from '../../state/session.svelte';

const POLL_MS = 60;
const TOO_OFTEN_MS = 500;
const CODEBOOK_CHANGED: ErrorReply = {
  code: 'failed',
  message: 'the host has changed the codebook',
  hint: 'Your last step was not taken. Read the new wording, and try again.',
};
const LEAVING: DeskAction['act'][] = ['back', 'forward', 'onward', 'skip', 'focus'];

const audited = (answer?: OwnAnswer) =>
  answer?.request?.task === 'audit' ? answer.request.candidates[0]?.value : undefined;

/** The open desk. Its requests go one at a time, so that quick keys count in order and replies cannot overtake. */
class Desk {
  codebook = $state.raw<Codebook>();
  view = $state.raw<DeskView>();
  /** Decisions to review that are not among those on the desk. */
  later = $state(0);
  recorder = $state.raw<RecordingUpdate>();
  error = $state.raw<ErrorReply>();
  /** Ticked categories and typed text that have not been entered yet, by item and variable. */
  drafts = $state<Record<string, Value | undefined>>({});
  starting = new Job();
  #last: Promise<unknown> = Promise.resolve();
  #watching = false;
  /** The folder is kept here because the desk closes after its study has been left. */
  #study: string | undefined;

  variable = $derived(this.codebook?.variables[this.view?.focus ?? 0]);
  reviewing = $derived(this.view?.pile === 'review');
  recording = $derived(!!this.recorder?.recording);

  #enqueue(work: () => Promise<unknown>) {
    return (this.#last = this.#last.then(work).catch((thrown) => (this.error = asError(thrown))));
  }

  open(pile: Pile | null = null) {
    const study = session.dir;
    void this.#enqueue(() => this.#keepDrafts());
    return this.#enqueue(async () => {
      [this.error, this.starting.error, this.drafts] = [undefined, undefined, {}];
      this.#study = study;
      await this.#load(pile);
      void this.#watch();
    });
  }

  async #load(pile: Pile | null) {
    const opened = await call('open_desk', { pile, reveal: session.reveal }, { study: this.#study });
    [this.codebook, this.view, this.later] = [opened.codebook, opened.view, opened.later];
  }

  async #reopen(pile: Pile) {
    const before = JSON.stringify(this.codebook);
    await this.#load(pile);
    if (session.isOwner) void session.refresh();
    if (JSON.stringify(this.codebook) === before) return;
    this.drafts = {};
    throw CODEBOOK_CHANGED;
  }

  /** Retries if the engine closed the desk, or requests came too fast. Neither refusal had an effect. */
  async #retry<T>(request: () => Promise<T>): Promise<T> {
    try {
      return await request();
    } catch (thrown) {
      const { code } = asError(thrown);
      if (code === 'too_often') await pause(TOO_OFTEN_MS);
      else if (code === 'desk_closed' && this.view) await this.#reopen(this.view.pile);
      else throw thrown;
      return this.#retry(request);
    }
  }

  #send = (act: DeskAction) => this.#retry(() => call('act_at_desk', act, { study: this.#study }));

  close() {
    void this.#enqueue(() => this.#keepDrafts());
    return this.#enqueue(async () => {
      [this.view, this.recorder] = [undefined, undefined];
      await call('close_desk', null, { study: this.#study });
    });
  }

  /** If `wanted` is a function, it gets the item that is on the desk once earlier requests have finished. */
  act(wanted: DeskAction | ((item: DeskItem, focus: number) => DeskAction | undefined)) {
    return this.#enqueue(async () => {
      const { item, focus = 0 } = this.view ?? {};
      const act = typeof wanted === 'function' ? item && wanted(item, focus) : wanted;
      if (!act) return;
      if (LEAVING.includes(act.act)) await this.#keepDrafts();
      const view = await this.#send(act).catch(this.#resync);
      if (act.act === 'label') this.drafts[`${act.item} ${act.variable}`] = undefined;
      [this.view, this.error] = [this.view && view, undefined];
    });
  }

  /** After a lost reply the engine may be on another item, so the view is fetched again. */
  #resync = async (thrown: unknown): Promise<never> => {
    if (!inWindow && this.view) this.view = await this.#send({ act: 'look' }).catch(() => this.view);
    throw thrown;
  };

  /** Saves what was ticked or typed without Enter, before the desk moves on. */
  async #keepDrafts() {
    const item = this.view?.item;
    for (const variable of item?.answers.keys() ?? []) {
      const [name, value] = [`${item?.key} ${variable}`, $state.snapshot(this.drafts[`${item?.key} ${variable}`])];
      if (item && value !== undefined) await this.#send({ act: 'keep', item: item.key, variable, value });
      this.drafts[name] = undefined;
    }
  }

  cite = (span: Span | null) => this.act(({ key }, variable) => ({ act: 'evidence', item: key, variable, span }));
  skip = () => this.act(({ key }) => ({ act: 'skip', item: key }));
  flag = () => this.act(({ key, marks }) => ({ act: 'flag', item: key, flagged: !marks.flagged }));

  adequacyAction = ({ key, answers }: DeskItem, variable: number): DeskAction | undefined => {
    const remarks = answers[variable]?.request?.remarks;
    return (
      remarks && { act: 'remark', item: key, variable, justification: null, none_adequate: !remarks.none_adequate }
    );
  };
  toggleAdequacy = () => void this.act(this.adequacyAction);

  /** What is ticked or typed for a variable, entered or not. In an audit it starts as the jury's answer. */
  answer = ({ key, answers }: DeskItem, variable: number) =>
    this.drafts[`${key} ${variable}`] ?? answers[variable]?.value ?? audited(answers[variable]) ?? null;

  draft({ key }: DeskItem, variable: number, value: Value) {
    this.drafts[`${key} ${variable}`] = value;
  }

  /** Gives the action that labels with this value. For a list of categories, it only ticks or unticks the value. */
  choose(item: DeskItem, variable: number, value: Value): DeskAction | undefined {
    if (this.codebook?.variables[variable]?.type !== 'multiple')
      return { act: 'label', item: item.key, variable, value };
    this.draft(item, variable, toggled(this.answer(item, variable), value));
  }

  enter = () =>
    this.act((item, variable) => {
      const type = this.codebook?.variables[variable]?.type;
      const value = this.answer(item, variable) ?? (type === 'multiple' ? [] : type === 'text' ? '' : null);
      const isUndecided = item.answers[variable]?.request?.task === 'decide' && item.answers[variable].value === null;
      if (value !== null && !isUndecided) return { act: 'label', item: item.key, variable, value };
    });

  async record(on: boolean) {
    if (!session.hasSound) return;
    if (on && (await this.starting.run('prepare_speech', null, session.dir)) === undefined) return;
    await this.#enqueue(async () => {
      if (!this.view) return;
      await this.#retry(() => session.call('record', on)).catch((thrown) => (this.starting.error = asError(thrown)));
      await this.#pollRecorder();
    });
    void this.#watch();
  }

  async #pollRecorder() {
    this.recorder = this.view && (await this.#retry(() => call('desk_pulse', null, { study: this.#study })));
    this.view = this.recorder?.view ?? this.view;
    // If the desk moved on now, the rest of what is being typed would act as label keys.
    const isTyping = document.activeElement?.matches(':is(input, textarea):not([name=answer]:placeholder-shown)');
    if (this.recorder?.next && !isTyping) void this.act({ act: 'onward' });
  }

  /** Follows the recorder for as long as it records or has sound left to transcribe. */
  async #watch() {
    if (this.#watching || !session.hasSound) return;
    this.#watching = true;
    do {
      await pause(POLL_MS);
      await this.#enqueue(() => this.#pollRecorder());
    } while (this.recorder?.recording || this.recorder?.waiting);
    this.#watching = false;
  }
}

export const desk = new Desk();
