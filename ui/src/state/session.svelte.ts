import { Unreachable } from '../api/browser';
import { asError, call, inWindow, type Command, type Params, type Reply } from '../api/client';
import type { CallerRole, DecisionQuery, ErrorReply, JuryRequest, ItemsLink, Overview, Settings } from '../api/types';
import { agreesTo, type ActionCommand, type Wording } from './confirmation';
import { downloads } from './downloads.svelte';
import { Job } from './job.svelte';
import { TraceState } from './traces.svelte';

export type Screen =
  | 'home'
  | 'items'
  | 'codebook'
  | 'label'
  | 'jury'
  | 'review'
  | 'rooms'
  | 'decisions'
  | 'traces'
  | 'results'
  | 'models'
  | 'history'
  | 'coders';
export type Modal =
  | 'import items'
  | 'update items'
  | 'import labels'
  | 'import audio'
  | 'import traces'
  | 'import pack'
  | 'load codebook'
  | 'send labels'
  | 'sample'
  | 'export'
  | 'archive'
  | 'backup'
  | 'families'
  | 'person';
export type Filter = Pick<DecisionQuery, 'stage' | 'value' | 'only' | 'search'> & { among: ItemsLink | null };

export const NO_FILTER: Filter = { stage: null, value: null, among: null, only: null, search: '' };

const AT_DESK = 'study at the desk';

/** These values leave the jury as study.yaml has it. */
const SAVED_JURY = { members: null, evidence: null, retry_failed: false };

interface ActOptions<C extends ActionCommand> extends Wording {
  /** Whether to ask although nothing leaves the results. */
  asksIf?: (preview: Reply<C>) => boolean;
  /** Gives the parameters to send once the person has agreed to this preview. */
  agreed?: (preview: Reply<C>) => Params<C>;
}

/** The open study, and what the window shows of it. */
class Session {
  dir = $state<string>();
  /** The folder that was last asked for, whether or not it opened. */
  lastTried = $state('');
  overview = $state.raw<Overview>();
  error = $state.raw<ErrorReply>();
  /** This number goes up whenever the study may have changed. */
  revision = $state(0);
  person = $state('');
  /** This is false until the person has confirmed a name. Their login name is used until then. */
  named = $state(false);
  role = $state<CallerRole>(inWindow ? 'local' : 'stranger');
  isOwner = $derived(this.role === 'local' || this.role === 'host');
  /** The microphone and the speaker are those of the machine that holds the study. */
  hasSound = $derived(this.role === 'local');

  screen = $state<Screen>('home');
  modal = $state<Modal>();
  variableId = $state('');
  filter = $state<Filter>(NO_FILTER);
  /** The file last imported or dropped, which the next import offers. */
  file = $state('');
  audioFile = $state('');
  packFile = $state('');
  codebookFile = $state('');
  /** The person has agreed to see labels of items that they have yet to label. */
  reveal = $state(false);

  epsilon = $state(0.2);
  /** The column that corpus shares are broken down by. */
  sharesBy = $state<string>();
  reportRequest = $derived({ reference: null, epsilon: this.epsilon, by: this.sharesBy, brief: false });

  jury = $state.raw(new Job());
  supervisor = $state.raw(new Job());
  traces = $state.raw(new TraceState());
  /** This runs the actions that have no form of their own, such as an undo. */
  repair = $state.raw(new Job());
  #acting = new WeakSet<Job>();
  #refreshes = 0;
  #settingsSaved: Promise<unknown> = Promise.resolve();

  variable = $derived.by(() => {
    const variables = this.overview?.codebook.variables;
    return variables?.find(({ id }) => id === this.variableId) ?? variables?.[0];
  });

  /** If the study lists servers, it can use only their models. */
  servers = $derived(this.overview?.settings.servers?.map((one) => (typeof one === 'string' ? one : one.url)) ?? []);

  call = <C extends Command>(command: C, params: Params<C>) => call(command, params, { study: this.dir });

  preview = <C extends ActionCommand>(command: C, params: Params<C>) =>
    call(command, params, { study: this.dir, preview: true });

  isPerson = (name: string) => name.toLowerCase() === this.person.toLowerCase();

  async enter(dir: string) {
    this.lastTried = dir;
    this.dir = await call('open_study', null, { study: dir });
    if (localStorage.getItem(AT_DESK) === this.dir) this.screen = 'label';
    await this.refresh();
  }

  /** A study that was left at the desk opens there. */
  rememberScreen() {
    if (this.dir) localStorage.setItem(AT_DESK, this.screen === 'label' ? this.dir : '');
  }

  async loadPerson() {
    const welcome = await call('welcome', null);
    [this.person, this.named] = [welcome.person, welcome.named];
    return welcome;
  }

  async rename(name: string, job = new Job()) {
    if ((await job.run('set_person', name)) === undefined) return false;
    await this.loadPerson();
    this.reveal = this.traces.reveal = false;
    await this.refresh();
    return true;
  }

  leave() {
    this.jury.stop();
    this.supervisor.stop();
    this.traces.job.stop();
    this.repair = new Job();
    [this.traces, this.supervisor, this.sharesBy] = [new TraceState(), new Job(), undefined];
    [this.dir, this.overview, this.error, this.modal] = [undefined, undefined, undefined, undefined];
    [this.screen, this.filter, this.file, this.reveal, this.jury] = ['home', NO_FILTER, '', false, new Job()];
  }

  refresh = async () => {
    const [dir, mine] = [this.dir, ++this.#refreshes];
    if (!dir) return;
    const [overview, error] = await this.call('overview', null).then(
      (overview) => [overview, undefined] as const,
      (thrown) => [undefined, asError(thrown)] as const,
    );
    if (dir !== this.dir || mine !== this.#refreshes) return;
    // If the server is briefly unreachable, the screen keeps what it shows.
    if (error instanceof Unreachable && this.overview) return;
    // An action that renames the person's coder also changes the name that they work under.
    if (this.overview && overview?.last_action !== this.overview.last_action) this.loadPerson().catch(() => {});
    [this.overview, this.error] = [overview, error];
    this.revision += 1;
    const tasks = overview?.tasks ?? [];
    void this.jury.follow(tasks, ['run_jury'], this.refresh);
    void this.supervisor.follow(tasks, ['run_supervisor'], this.refresh);
    void this.traces.job.follow(tasks, ['judge_traces', 'retry_traces'], this.refresh);
    void downloads.job.follow(tasks, ['add_model'], () => (downloads.revision += 1));
  };

  /** Runs a command that changes the study, and says whether it succeeded. */
  async change<C extends Command>(job: Job, command: C, params: Params<C>) {
    const reply = await job.run(command, params, this.dir);
    await this.refresh();
    return reply !== undefined;
  }

  /** Previews an action, says its effect if it needs consent, and does it. Gives undefined if it was not done. */
  async act<C extends ActionCommand>(job: Job, command: C, params: Params<C>, options: ActOptions<C>) {
    if (this.#acting.has(job)) return;
    const [dir, { asksIf, agreed, ...wording }] = [this.dir, options];
    this.#acting.add(job);
    try {
      const preview = await job.run(command, params, dir, { preview: true });
      if (!preview || dir !== this.dir || !(await agreesTo(preview, wording, asksIf?.(preview)))) return;
      const reply = await job.run(command, agreed?.(preview) ?? params, dir);
      await this.refresh();
      return reply;
    } finally {
      this.#acting.delete(job);
    }
  }

  /** Changes are saved in turn, so that none undoes another. With a wording, the effect is said first. */
  changeSettings(job: Job, edit: (settings: Settings, study: Overview) => void, wording?: Wording) {
    const save = async () => {
      // The file may have been edited by hand since it was last read.
      const overview = await this.call('overview', null).catch(() => void this.refresh());
      if (!overview) return false;
      edit(overview.settings, overview);
      if (wording) return !!(await this.act(job, 'save_settings', overview.settings, wording));
      return this.change(job, 'save_settings', overview.settings);
    };
    const saved = this.#settingsSaved.then(save);
    this.#settingsSaved = saved.catch(() => false);
    return saved;
  }

  /** A run reads the saved settings, so it must wait for those just chosen. */
  settingsSaved = () => this.#settingsSaved;

  planJury = () => this.call('plan_jury', SAVED_JURY);

  forecastCorpus = () => this.call('forecast_corpus', SAVED_JURY);

  async runJury(request: Partial<JuryRequest> = {}) {
    await this.settingsSaved();
    return this.change(this.jury, 'run_jury', { ...SAVED_JURY, ...request });
  }

  showDecisions(filter: Partial<Filter>, variableId = this.variableId) {
    [this.filter, this.variableId, this.screen] = [{ ...NO_FILTER, ...filter }, variableId, 'decisions'];
  }
}

export const session = new Session();
