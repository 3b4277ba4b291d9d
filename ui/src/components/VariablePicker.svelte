<script lang="ts">
  import { NO_FILTER, session } from '../state/session.svelte';

  const MOST_TABS = 4;
  const variables = $derived(session.overview?.codebook.variables ?? []);

  function choose(id: string) {
    session.variableId = id;
    session.filter = { ...NO_FILTER, search: session.filter.search };
  }
</script>

{#if variables.length > MOST_TABS}
  <select aria-label="Variable" bind:value={() => session.variable?.id ?? '', choose}>
    {#each variables as { id } (id)}<option>{id}</option>{/each}
  </select>
{:else if variables.length > 1}
  <div class="row tabs" role="group" aria-label="Variable">
    {#each variables as { id } (id)}
      <button class="cut" aria-pressed={id === session.variable?.id} onclick={() => choose(id)}>{id}</button>
    {/each}
  </div>
{/if}

<style>
  .tabs {
    gap: 2px;
    padding: 3px;
    border-radius: 10px;
    background: var(--line);
  }
  button {
    max-width: 120px;
    padding: 4px 12px;
    border-radius: 7px;
    color: var(--muted);
    font-weight: 500;
  }
  [aria-pressed='true'] {
    background: var(--card);
    color: var(--ink);
  }
</style>
