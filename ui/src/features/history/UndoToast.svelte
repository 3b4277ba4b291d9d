<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { ActionLine } from '../../api/types';
  import { ignoreSecondClick } from '../../clicks';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import { sentence } from '../../format';
  import { session } from '../../state/session.svelte';
  import { undo } from './undo';

  const SECONDS_SHOWN = 10;

  let shown = $state.raw<ActionLine>();
  let root: HTMLElement;
  let seen: number | undefined;

  // Any action that is new since the study was opened is offered, whichever screen or program made it.
  const latest = $derived(session.overview?.last_action);
  $effect(() => {
    if (latest === undefined) return;
    if (seen !== undefined && latest > seen) void offer(latest);
    seen = latest;
  });

  async function offer(number: number) {
    shown = undefined;
    const [line] = await session.call('history', { before: number + 1, limit: 1 }).catch(() => []);
    if (number === seen) shown = line;
  }

  $effect(() => {
    if (!shown) return;
    let left = SECONDS_SHOWN;
    const timer = setInterval(() => {
      const isHeld = root.matches(':hover, :focus-within') || document.querySelector('dialog[open]');
      if (!isHeld && --left === 0) shown = undefined;
    }, 1000);
    return () => clearInterval(timer);
  });

  const dismiss = () => ([shown, session.repair.error] = [undefined, undefined]);
</script>

<div class="place" role="status" aria-label="Latest action" bind:this={root}>
  {#if session.repair.running && session.repair.progress}
    <p class="toast working muted">Working…</p>
  {:else if session.repair.error || shown}
    <div class={['row toast', { failed: session.repair.error }]}>
      {#if session.repair.error}
        <div class="grow"><ErrorNotice error={session.repair.error} /></div>
      {:else if shown}
        {const { number, summary, can_be_undone } = $derived(shown)}
        <p class="grow two-lines">{sentence(summary)}</p>
        {#if can_be_undone}
          <button
            class="link"
            disabled={session.repair.running}
            onclickcapture={ignoreSecondClick}
            onclick={() => undo(number)}
          >
            Undo
          </button>
        {/if}
      {/if}
      <button class="icon-button" aria-label="Dismiss" onclick={dismiss}><X size={15} /></button>
    </div>
  {/if}
</div>

<style>
  .place {
    position: fixed;
    bottom: 16px;
    left: calc(50% + 98px);
    width: max-content;
    max-width: 480px;
    translate: -50%;
  }
  .toast {
    gap: 14px;
    padding: 6px 8px 6px 16px;
    border: 1px solid var(--line-strong);
    border-radius: 10px;
    background: var(--card);
    box-shadow: 0 4px 16px #10141824;
    overflow-wrap: anywhere;
  }
  .working {
    padding: 10px 16px;
  }
  .failed {
    gap: 6px;
    padding-left: 6px;
  }
</style>
