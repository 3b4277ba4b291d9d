<script lang="ts">
  import type { TraceLabel } from '../../api/types';
  import ValueChips from '../../components/ValueChips.svelte';
  import { session } from '../../state/session.svelte';
  import RichText from './text/RichText.svelte';

  let { labels = [], answer = null }: { labels?: TraceLabel[]; answer?: string | null } = $props();

  /** An answer that was taken out of its \boxed{} has lost its delimiters too. */
  const delimited = (text: string) =>
    /\\[a-z]/.test(text) && !/[$\n]|\\[([]|\\boxed/.test(text) ? `\\(${text}\\)` : text;
</script>

{#each labels as { variable: id, value } (id)}
  {const variable = $derived(session.overview?.codebook.variables.find((one) => one.id === id))}
  {#if variable}<span title={id}>
      {#if typeof value === 'boolean'}<span class="muted small">{id}&nbsp;</span>{/if}<ValueChips {variable} {value} />
    </span>{/if}
{:else}
  {#if answer}<div class="prose"><RichText text={delimited(answer)} /></div>{/if}
{/each}

<style>
  div {
    min-width: 0;
  }
</style>
