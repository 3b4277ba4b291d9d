<script lang="ts">
  import type { Variable } from '../../api/types';
  import { choices } from '../../categories';
  import SearchField from '../../components/SearchField.svelte';
  import { STAGES } from '../../format';
  import { session } from '../../state/session.svelte';

  let { variable }: { variable: Variable } = $props();
  const values = $derived(choices(variable));
</script>

<div class="row" role="search">
  <SearchField bind:value={session.filter.search} />
  {#if values.length}
    <select aria-label="Jury’s label" bind:value={session.filter.value}>
      <option value={null}>Any label</option>
      {#each values as { value, name } (value)}<option {value}>{name}</option>{/each}
    </select>
  {/if}
  {#if session.filter.reference_value !== null}
    <select aria-label="Reference’s label" bind:value={session.filter.reference_value}>
      <option value={null}>Any reference</option>
      {#each values as { value, name } (value)}<option {value}>Reference: {name}</option>{/each}
    </select>
  {/if}
  <select aria-label="Stage" bind:value={session.filter.stage}>
    <option value={null}>Any stage</option>
    {#each Object.entries(STAGES) as [value, { name }] (value)}<option {value}>{name}</option>{/each}
  </select>
  <select aria-label="Show" bind:value={session.filter.only}>
    <option value={null}>All decisions</option>
    <option value="differs">Differs from the reference</option>
    <option value="flipped">Changed by deliberation</option>
    <option value="failed">Has a failed vote</option>
  </select>
</div>

<style>
  select {
    max-width: 220px;
  }
</style>
