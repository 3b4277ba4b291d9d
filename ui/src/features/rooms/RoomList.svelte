<script lang="ts">
  import type { RoomLine } from '../../api/types';
  import { count, decimal } from '../../format';
  import { hosting } from '../../state/hosting.svelte';
  import { KINDS } from './kinds';

  let { rooms }: { rooms: RoomLine[] } = $props();

  const day = (millis: number) => new Date(millis).toLocaleDateString('en', { dateStyle: 'medium' });
</script>

<ul class="card" aria-label="Rooms">
  {#each rooms as { key, kind, title, code, host, opened, closed, members, waiting, items, meter } (key)}
    <li>
      <button class="row" onclick={() => hosting.join(key)}>
        <span class="grow">
          <span class="prose cut">{title}</span>
          <span class="muted small">
            {KINDS[kind].name} · {day(opened)} · hosted by <bdi>{host}</bdi> · {count(members, 'member')}
            {#if items}· {meter?.revealed ?? 0} of {count(items, 'item')} revealed{/if}
          </span>
        </span>
        {#if meter && meter.blind.value !== null && meter.current.value !== null}
          <span class="muted small">
            alpha {decimal(meter.blind.value)} blind, {decimal(meter.current.value)} after talk
          </span>
        {/if}
        {#if waiting && !closed}<span class="tag warn">{waiting} waiting</span>{/if}
        <span class={['tag', { accent: !closed }]}>{closed ? 'closed' : `open · ${code}`}</span>
      </button>
    </li>
  {/each}
</ul>

<style>
  ul {
    padding-block: 2px;
  }
  li + li {
    border-top: 1px solid var(--line);
  }
  button {
    gap: 14px;
    width: 100%;
    padding: 12px 0;
  }
  button:hover .prose {
    color: var(--accent);
  }
  .prose {
    display: block;
  }
</style>
