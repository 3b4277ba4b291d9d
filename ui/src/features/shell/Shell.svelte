<script lang="ts">
  import { untrack } from 'svelte';
  import { inWindow } from '../../api/client';
  import { onCloseRequest, onFileDrop } from '../../api/desktop';
  import Dialog from '../../components/Dialog.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Page from '../../components/Page.svelte';
  import { hosting } from '../../state/hosting.svelte';
  import { repeat } from '../../state/repeat';
  import { session } from '../../state/session.svelte';
  import ArchiveDialog from '../archive/ArchiveDialog.svelte';
  import BackupDialog from '../archive/BackupDialog.svelte';
  import RestoreSnapshot from '../archive/RestoreSnapshot.svelte';
  import { carryover } from '../codebook/carryover';
  import CarryoverDialog from '../codebook/CarryoverDialog.svelte';
  import Codebook from '../codebook/Codebook.svelte';
  import LoadDialog from '../codebook/LoadDialog.svelte';
  import { draft } from '../codebook/draft.svelte';
  import Coders from '../coders/Coders.svelte';
  import Decisions from '../decisions/Decisions.svelte';
  import Desk from '../desk/Desk.svelte';
  import ConfirmAction from '../history/ConfirmAction.svelte';
  import History from '../history/History.svelte';
  import UndoToast from '../history/UndoToast.svelte';
  import Home from '../home/Home.svelte';
  import ImportItems from '../items/ImportItems.svelte';
  import ImportLabels from '../items/ImportLabels.svelte';
  import Items from '../items/Items.svelte';
  import SampleDialog from '../items/SampleDialog.svelte';
  import Jury from '../jury/Jury.svelte';
  import FamiliesDialog from '../models/FamiliesDialog.svelte';
  import Models from '../models/Models.svelte';
  import ExportDialog from '../results/ExportDialog.svelte';
  import Results from '../results/Results.svelte';
  import Review from '../review/Review.svelte';
  import Rooms from '../rooms/Rooms.svelte';
  import ExportPack from '../team/ExportPack.svelte';
  import ImportPack from '../team/ImportPack.svelte';
  import ImportAudio from '../thinkaloud/ImportAudio.svelte';
  import ImportTraces from '../traces/ImportTraces.svelte';
  import Traces from '../traces/Traces.svelte';
  import { restoreAfterReload } from './location.svelte';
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
    rooms: Rooms,
    decisions: Decisions,
    traces: Traces,
    results: Results,
  };
  const MODALS = {
    'import items': ImportItems,
    'update items': ImportItems,
    'import labels': ImportLabels,
    'import audio': ImportAudio,
    'import traces': ImportTraces,
    'import pack': ImportPack,
    'load codebook': LoadDialog,
    'send labels': ExportPack,
    sample: SampleDialog,
    export: ExportDialog,
    archive: ArchiveDialog,
    backup: BackupDialog,
    families: FamiliesDialog,
    person: PersonDialog,
  };

  const Modal = $derived(session.modal && MODALS[session.modal]);
  let leaving = $state<() => void>();

  const unlessUnsaved = (go: () => void) => (draft.changed ? (leaving = go) : go());

  function leave() {
    draft.clear();
    hosting.leaveStudy();
    session.leave();
  }

  function shortcut(event: KeyboardEvent) {
    const screen = (event.ctrlKey || event.metaKey) && SCREENS['1234567890'.indexOf(event.key)];
    if (screen && !document.querySelector('dialog[open]')) session.screen = screen.id;
  }

  function importDropped(path: string) {
    if (session.screen === 'codebook' || /\.(qdc|ya?ml)$/i.test(path)) session.modal ??= 'load codebook';
    const table = session.screen === 'traces' ? 'import traces' : 'import items';
    const other = path.endsWith('.mootpack') ? 'import pack' : table;
    session.modal ??= /\.(wav|flac|mp3|m4a|ogg)$/i.test(path) ? 'import audio' : other;
    if (session.modal === 'import pack') session.packFile = path;
    else if (session.modal === 'load codebook') session.codebookFile = path;
    else session[session.modal === 'import audio' ? 'audioFile' : 'file'] = path;
  }

  if (!inWindow) restoreAfterReload();
  $effect(() => session.rememberScreen());
  $effect(() => (inWindow ? onCloseRequest(unlessUnsaved) : undefined));
  $effect(() => (inWindow ? onFileDrop(importDropped) : undefined));

  $effect(() => untrack(() => void Promise.all([hosting.loadSharing(), hosting.loadRooms(), hosting.loadTeam()])));
  const expectsPeople = $derived(!!hosting.serving || session.screen === 'rooms');
  $effect(() => (expectsPeople ? repeat(hosting.loadRooms, WATCH_MS) : undefined));

  // Refreshes during a run, also one in a terminal. A refresh reads the whole sample, so large samples wait longer.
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

<svelte:window
  onkeydown={shortcut}
  onfocus={session.refresh}
  onbeforeunload={(event) => !inWindow && draft.changed && event.preventDefault()}
/>

<div class="shell">
  <Sidebar leave={() => unlessUnsaved(leave)} />
  {#key session.screen}
    <main class="screen">
      {#if session.screen === 'models'}
        <Models />
      {:else if session.screen === 'history'}
        <History />
      {:else if session.screen === 'coders'}
        <Coders />
      {:else if session.overview}
        {const View = $derived(VIEWS[session.screen])}
        <View study={session.overview} />
      {:else if session.error}
        <Page title="This study cannot be read">
          <ErrorNotice error={session.error} retry={session.refresh} />
          {#if session.dir && session.error.remedy?.action === 'restore_snapshot'}
            <RestoreSnapshot dir={session.dir} restored={session.refresh} />
          {/if}
        </Page>
      {/if}
    </main>
  {/key}
</div>

{#if Modal}
  <Modal close={() => (session.modal = undefined)} />
{/if}

{#key carryover.question}
  {#if carryover.question}<CarryoverDialog asked={carryover.question} />{/if}
{/key}
<ConfirmAction />
<UndoToast />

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
    grid-template: 100dvh / 196px minmax(0, 1fr);
  }
</style>
