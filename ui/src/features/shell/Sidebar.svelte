<script lang="ts">
  import ArrowLeftRight from '@lucide/svelte/icons/arrow-left-right';
  import User from '@lucide/svelte/icons/user';
  import Wifi from '@lucide/svelte/icons/wifi';
  import logo from '../../../../icons/moot.svg';
  import { inWindow } from '../../api/client';
  import ThemeButton from '../../components/ThemeButton.svelte';
  import { number, percent } from '../../format';
  import { downloads } from '../../state/downloads.svelte';
  import { hosting } from '../../state/hosting.svelte';
  import type { Job } from '../../state/job.svelte';
  import { session, type Screen } from '../../state/session.svelte';
  import { draft } from '../codebook/draft.svelte';
  import { SCREENS } from './screens';

  let { leave }: { leave: () => void } = $props();

  const current = $derived(session.screen === 'coders' ? 'history' : session.screen);
  const share = ({ running, progress }: Job) =>
    running && percent(progress?.total ? progress.done / progress.total : 0);
  const badges: Partial<Record<Screen, string | false>> = $derived({
    items: !!session.overview?.items && number(session.overview.items),
    codebook: draft.changed && 'unsaved',
    jury: share(session.jury),
    review: share(session.supervisor) || (!!session.overview?.to_review && number(session.overview.to_review)),
    traces: share(session.traces.job) || (!!session.overview?.traces && number(session.overview.traces)),
    models: share(downloads.job),
  });

  function showSharing() {
    hosting.leaveRoom();
    session.screen = 'rooms';
  }
</script>

<aside>
  <header class="row">
    <img src={logo} alt="Moot" width="30" height="30" />
    <strong class="two-lines" title={session.dir}>{session.overview?.name ?? 'Moot'}</strong>
  </header>
  <nav class="grow" aria-label="Study">
    {#each SCREENS as { id, name, icon: Icon }, index (id)}
      {const digit = $derived(inWindow ? '1234567890'[index] : undefined)}
      <button
        class={['row entry', { apart: id === 'models' }]}
        aria-current={current === id && 'page'}
        aria-keyshortcuts={digit && `Control+${digit}`}
        title={digit && `Ctrl+${digit}`}
        onclick={() => (session.screen = id)}
      >
        <Icon size={17} strokeWidth={1.8} /><span class="grow">{name}</span>
        {#if badges[id]}<span class="muted small">{badges[id]}</span>{/if}
        {#if id === 'rooms'}
          <span role="status">
            {#if hosting.waiting}<span class="tag warn">{hosting.waiting} waiting</span>{/if}
          </span>
        {/if}
      </button>
    {/each}
  </nav>
  {#if hosting.serving?.lan}
    <button class="row entry shared" title={hosting.serving.urls[0]} onclick={showSharing}>
      <Wifi size={17} strokeWidth={1.8} />Sharing is on
    </button>
  {/if}
  {#if inWindow}<button class="row entry" onclick={leave}>
      <ArrowLeftRight size={17} strokeWidth={1.8} />Switch study
    </button>{/if}
  <div class="row">
    <button class="row entry grow" title="Who is working here" onclick={() => (session.modal = 'person')}>
      <User size={17} strokeWidth={1.8} /><span class="cut">{session.person}</span>
    </button>
    <ThemeButton />
  </div>
</aside>

<style>
  aside,
  nav {
    display: flex;
    flex-direction: column;
    gap: 2px;
  }
  aside {
    padding: 18px 10px 12px;
    border-right: 1px solid var(--line);
    background: var(--chrome);
  }
  header {
    gap: 10px;
    padding: 0 6px 18px;
  }
  strong {
    font: 600 15px/1.2 var(--serif);
    overflow-wrap: anywhere;
  }
  .entry {
    gap: 10px;
    padding: 7px 10px;
    border-radius: var(--radius);
    color: var(--muted);
    font-weight: 500;
  }
  .entry:hover {
    background: var(--hover);
  }
  .entry[aria-current='page'] {
    background: var(--accent-soft);
    color: var(--accent);
  }
  .shared {
    color: var(--accent);
  }
  .apart {
    margin-top: auto;
  }
</style>
