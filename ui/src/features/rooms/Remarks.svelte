<script lang="ts">
  import NotebookPen from '@lucide/svelte/icons/notebook-pen';
  import type { Variable } from '../../api/types';
  import { nameOf } from '../../categories';
  import type { Remark } from '../../state/room.svelte';

  let { talk, variable }: { talk: Remark[]; variable: Variable | undefined } = $props();
</script>

{#each talk as remark, index (remark.seq)}
  {#if variable && remark.position !== talk[index - 1]?.position}
    <p class="row muted divider">Item {remark.position + 1}</p>
  {/if}
  {#if remark.event === 'said'}
    <p><bdi class="by">{remark.by}</bdi> <bdi>{remark.text}</bdi></p>
  {:else if remark.event === 'noted'}
    <p class="note">
      <NotebookPen size={14} aria-label="Note for the codebook" />
      <bdi class="by">{remark.by}</bdi>
      {#if variable && remark.category}<span class="muted">on {nameOf(variable, remark.category)}:</span>{/if}
      <bdi>{remark.text}</bdi>
    </p>
  {:else if variable}
    <p class="muted small">
      <bdi>{remark.by}</bdi> changed from {nameOf(variable, remark.from)} to {nameOf(variable, remark.to)}
    </p>
  {/if}
{/each}

<style>
  p {
    margin-bottom: 4px;
    overflow-wrap: anywhere;
  }
  .by {
    font-weight: 600;
  }
  .divider {
    font-size: 11.5px;
  }
  .divider::after {
    content: '';
    flex: 1;
    border-top: 1px solid var(--line);
  }
  .note {
    padding: 3px 8px;
    border-radius: 6px;
    background: var(--warn-soft);
  }
  .note :global(svg) {
    color: var(--warn);
    vertical-align: -2px;
  }
</style>
