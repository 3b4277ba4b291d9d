<script lang="ts">
  import type { HesitantItem } from '../../api/types';
  import Dialog from '../../components/Dialog.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import ValueChips from '../../components/ValueChips.svelte';
  import { Query } from '../../state/query.svelte';
  import { session } from '../../state/session.svelte';
  import EraseRecordings from './EraseRecordings.svelte';
  import Transcript from './Transcript.svelte';

  let { row, close }: { row: HesitantItem; close: () => void } = $props();
  let erasing = $state(false);

  const query = new Query(() =>
    session.call('open_recording', { coder: row.coder, item: row.key, reveal: session.reveal }),
  );
</script>

<Dialog title="{row.coder} on item {row.item}" wide {close}>
  <Loaded {query}>
    {#snippet children({ text, labels, note, recording })}
      <p class="card prose text" dir="auto">{text}</p>
      <p class="row wrap">
        {#each session.overview?.codebook.variables ?? [] as variable, index (variable.id)}
          <span class="muted small">{variable.id}</span><ValueChips {variable} value={labels[index] ?? null} />
        {/each}
      </p>
      {#if note}<p><span class="muted small">Note</span> {note}</p>{/if}
      {#if recording}<Transcript {recording} changed={query.reload} --transcript-height="36vh" />{/if}
    {/snippet}
  </Loaded>
  {#snippet footer()}
    {#if query.error?.code === 'needs_consent'}
      <button type="button" class="button" onclick={() => (session.reveal = true)}>Show it anyway</button>
    {:else}
      <button type="button" class="button" onclick={() => (erasing = true)}>Erase…</button>
    {/if}
    <button type="button" class="button primary" onclick={close}>Done</button>
  {/snippet}
</Dialog>

{#if erasing}<EraseRecordings coder={row.coder} item={row.item} erased={close} close={() => (erasing = false)} />{/if}

<style>
  .text {
    max-height: 26vh;
    overflow-y: auto;
    font-size: 17px;
    white-space: pre-wrap;
  }
</style>
