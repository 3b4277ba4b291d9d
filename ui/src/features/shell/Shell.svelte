<script lang="ts">
  import { onCloseRequest, onFileDrop } from '../../api/desktop';
  import Dialog from '../../components/Dialog.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Page from '../../components/Page.svelte';
  import { session } from '../../state/session.svelte';
  import Codebook from '../codebook/Codebook.svelte';
  import { draft } from '../codebook/draft.svelte';
  import Decisions from '../decisions/Decisions.svelte';
  import Desk from '../desk/Desk.svelte';
  import Home from '../home/Home.svelte';
  import ImportItems from '../items/ImportItems.svelte';
  import ImportLabels from '../items/ImportLabels.svelte';
  import Items from '../items/Items.svelte';
  import SampleDialog from '../items/SampleDialog.svelte';
  import Jury from '../jury/Jury.svelte';
  import Models from '../models/Models.svelte';
  import ExportDialog from '../results/ExportDialog.svelte';
  import Results from '../results/Results.svelte';
  import Review from '../review/Review.svelte';
  import ImportAudio from '../thinkaloud/ImportAudio.svelte';
  import ImportTraces from '../traces/ImportTraces.svelte';
  import Traces from '../traces/Traces.svelte';
  import PersonDialog from './PersonDialog.svelte';
  import { SCREENS } from './screens';
  import Sidebar from './Sidebar.svelte';

  const WATCH_MS = 1500;
  const VIEWS = {
    home: Home,
    items: Items,
    codebook: Codebook,
    label: Desk,
    jury: Jury,
    review: Review,
    decisions: Decisions,
    traces: Traces,
    results: Results,
  };
  const MODALS = {
    'import items': ImportItems,
    'import labels': ImportLabels,
    'import audio': ImportAudio,
    'import traces': ImportTraces,
    sample: SampleDialog,
    export: ExportDialog,
    person: PersonDialog,
  };

  const Modal = $derived(session.modal && MODALS[session.modal]);
  let leaving = $state<() => void>();

  const unlessUnsaved = (go: () => void) => (draft.changed ? (leaving = go) : go());

  function leave() {
    draft.clear();
    session.leave();
  }

  function shortcut(event: KeyboardEvent) {
    const screen = (event.ctrlKey || event.metaKey) && SCREENS['1234567890'.indexOf(event.key)];
    if (screen && !session.modal) session.screen = screen.id;
  }

  $effect(() => session.rememberScreen());
  $effect(() => onCloseRequest(unlessUnsaved));
  $effect(() =>
    onFileDrop((path) => {
      const table = session.screen === 'traces' ? 'import traces' : 'import items';
      session.modal ??= /\.(wav|flac|mp3|m4a|ogg)$/i.test(path) ? 'import audio' : table;
      session[session.modal === 'import audio' ? 'audioFile' : 'file'] = path;
    }),
  );

  // Follows a run, this window's or a terminal's. A look reads the whole sample, so a large one gets fewer.
  const running = $derived(session.jury.running || session.overview?.running);
  const interval = $derived(Math.max(WATCH_MS, session.overview?.sample ?? 0));
  $effect(() => {
    if (!running) return;
    let seen: number | undefined;
    const timer = setInterval(() => {
      const done = session.jury.running ? session.jury.progress?.done : undefined;
      if (done === undefined || done !== seen) void session.refresh();
      seen = done;
    }, interval);
    return () => clearInterval(timer);
  });
</script>

<svelte:window onkeydown={shortcut} onfocus={session.refresh} />

<div class="shell">
  <Sidebar leave={() => unlessUnsaved(leave)} />
  {#key session.screen}
    <main>
      {#if session.screen === 'models'}
        <Models />
      {:else if session.overview}
        {const View = $derived(VIEWS[session.screen])}
        <View study={session.overview} />
      {:else if session.error}
        <Page title="This study cannot be read"><ErrorNotice error={session.error} retry={session.refresh} /></Page>
      {/if}
    </main>
  {/key}
</div>

{#if Modal}
  <Modal close={() => (session.modal = undefined)} />
{/if}

{#if leaving}
  <Dialog title="The codebook has unsaved changes" close={() => (leaving = undefined)}>
    <p>They will be lost if you leave now.</p>
    {#snippet footer()}
      <button type="button" class="button" onclick={leaving}>Leave anyway</button>
      <button class="button primary" onclick={() => ([session.screen, leaving] = ['codebook', undefined])}>
        Back to the codebook
      </button>
    {/snippet}
  </Dialog>
{/if}

<style>
  .shell {
    display: grid;
    grid-template: 100vh / 196px minmax(0, 1fr);
  }
  main {
    position: relative;
    overflow-y: auto;
  }
</style>
