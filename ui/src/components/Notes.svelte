<script lang="ts">
  import type { Snippet } from 'svelte';
  import Notice from './Notice.svelte';

  /** The children are buttons that act on the notes. */
  let { notes, children }: { notes: string[]; children?: Snippet } = $props();
</script>

{#if notes.length}
  <Notice>
    <div class="stack">
      {#each notes as note, index (index)}<p>{note}</p>{/each}
      <div class="row wrap">{@render children?.()}</div>
    </div>
  </Notice>
{/if}

<style>
  .stack {
    gap: 8px;
  }
  .row:not(:has(:global(*))) {
    display: none;
  }
</style>
