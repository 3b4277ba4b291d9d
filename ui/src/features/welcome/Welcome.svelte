<script lang="ts">
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import PackageOpen from '@lucide/svelte/icons/package-open';
  import Plus from '@lucide/svelte/icons/plus';
  import Sparkles from '@lucide/svelte/icons/sparkles';
  import logo from '../../../../icons/moot.svg';
  import { asError, call } from '../../api/client';
  import type { ErrorReply } from '../../api/types';
  import Dialog from '../../components/Dialog.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import PathField from '../../components/PathField.svelte';
  import { fileName } from '../../format';
  import { Query } from '../../state/query.svelte';
  import { session } from '../../state/session.svelte';
  import RestoreSnapshot from '../archive/RestoreSnapshot.svelte';
  import OpenPack from './OpenPack.svelte';
  import { applyArguments, openDemo } from './start';

  let dialog = $state<'new' | 'open' | 'pack'>();
  let error = $state<ErrorReply>();
  let name = $state('');
  let existing = $state('');

  const welcome = new Query(async () => {
    const reply = await session.loadPerson();
    await attempt(() => applyArguments(`${reply.studies_folder}/demo`));
    return reply;
  });
  const home = $derived(welcome.value?.studies_folder);
  let folder = $derived(`${home}/${fileName(name) || 'study'}`);

  async function attempt(action: () => Promise<unknown>) {
    error = await action().then(() => undefined, asError);
  }

  function show(next: typeof dialog) {
    [dialog, error] = [next, undefined];
  }

  const create = async () => session.enter(await call('create_study', { name, codebook: null }, { study: folder }));
</script>

{#snippet failure()}
  <ErrorNotice {error} />
  {#if error?.remedy?.action === 'restore_snapshot'}
    <RestoreSnapshot dir={session.lastTried} restored={() => attempt(() => session.enter(session.lastTried))} />
  {/if}
{/snippet}

<main>
  <div class="stack column">
    <header class="row">
      <img src={logo} alt="" width="64" height="64" />
      <div>
        <h1>Moot</h1>
        <p class="prose muted">A jury of local models labels your texts, and shows its evidence.</p>
      </div>
    </header>

    <Loaded query={welcome}>
      {#snippet children({ recent_studies: recent })}
        <div class="equal-columns">
          <button class={['card', { first: !recent.length }]} onclick={() => attempt(() => openDemo(`${home}/demo`))}>
            <Sparkles size={20} />
            <h2>Try the demo</h2>
            <p class="muted">Comments to a town council, with a codebook and a jury ready to run.</p>
          </button>
          <button class="card" onclick={() => show('new')}>
            <Plus size={20} />
            <h2>New study</h2>
            <p class="muted">Bring a spreadsheet of texts and write a codebook.</p>
          </button>
          <button class="card" onclick={() => show('open')}>
            <FolderOpen size={20} />
            <h2>Open a study</h2>
            <p class="muted">A study is a folder, yours or a colleague’s.</p>
          </button>
          <button class="card" onclick={() => show('pack')}>
            <PackageOpen size={20} />
            <h2>Open a pack</h2>
            <p class="muted">Label the items that a colleague has sent you.</p>
          </button>
        </div>
        {#if !dialog}{@render failure()}{/if}
        {#if recent.length}
          <nav aria-label="Recent studies">
            <h2 class="muted small">Recent</h2>
            {#each recent as study (study.dir)}
              <button class="row" onclick={() => attempt(() => session.enter(study.dir))}>
                <span class="prose cut">{study.name}</span>
                <span class="muted small grow cut path">{study.dir}</span>
              </button>
            {/each}
          </nav>
        {/if}
      {/snippet}
    </Loaded>
    <p class="muted small">Your texts stay on this machine unless you share them.</p>
  </div>
</main>

{#if dialog === 'new'}
  <Dialog title="New study" close={() => show(undefined)} submit={() => attempt(create)}>
    <label class="field">
      <span>Name</span><input bind:value={name} placeholder="Letters to the editor" required />
    </label>
    <PathField label="Folder" kind="folder" bind:value={folder} />
    <ErrorNotice {error} />
    {#snippet footer()}<button class="button primary">Create study</button>{/snippet}
  </Dialog>
{:else if dialog === 'open'}
  <Dialog title="Open a study" close={() => show(undefined)} submit={() => attempt(() => session.enter(existing))}>
    <PathField label="Folder" kind="folder" bind:value={existing} placeholder="The folder that holds study.sqlite" />
    {@render failure()}
    {#snippet footer()}<button class="button primary">Open</button>{/snippet}
  </Dialog>
{:else if dialog === 'pack' && home}
  <OpenPack {home} close={() => show(undefined)} />
{/if}

<style>
  main {
    display: grid;
    height: 100%;
    padding: 32px;
    overflow-y: auto;
  }
  .column {
    gap: 26px;
    width: 880px;
    margin: auto;
  }
  header {
    gap: 18px;
  }
  h1 {
    font-size: 34px;
  }
  .card {
    display: flex;
    flex-direction: column;
    align-items: flex-start;
    gap: 6px;
  }
  .card > :global(svg) {
    margin-bottom: 6px;
    color: var(--accent);
  }
  .card:hover,
  .first {
    border-color: var(--accent);
  }
  nav button {
    gap: 16px;
    width: 100%;
    padding: 8px 0;
    border-bottom: 1px solid var(--line);
  }
  nav button:hover {
    color: var(--accent);
  }
  .path {
    text-align: right;
  }
</style>
