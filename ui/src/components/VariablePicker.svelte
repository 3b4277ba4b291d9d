<script lang="ts">
  import { NO_FILTER, session } from '../state/session.svelte';
  import Tabs from './Tabs.svelte';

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
  <Tabs
    label="Variable"
    options={variables.map(({ id }) => [id, id] as const)}
    bind:value={() => session.variable?.id ?? '', choose}
  />
{/if}
