<script lang="ts" generics="T">
  import type { Snippet } from 'svelte';
  import type { Query } from '../state/query.svelte';
  import ErrorNotice from './ErrorNotice.svelte';

  let { query, children }: { query: Query<T>; children: Snippet<[T]> } = $props();
</script>

{#if query.value !== undefined}
  {@render children(query.value)}
{:else if query.error}
  <ErrorNotice error={query.error} retry={query.reload} />
{:else if query.loading}
  <div class="stack" role="status" aria-label="Loading">
    <span style:width="60%"></span><span style:width="85%"></span><span style:width="40%"></span>
  </div>
{/if}

<style>
  span {
    height: 14px;
    border-radius: 7px;
    background: var(--hover);
  }
</style>
