<script lang="ts" generics="T">
  import type { Snippet } from 'svelte';
  import type { Query } from '../state/query.svelte';
  import ErrorNotice from './ErrorNotice.svelte';
  import Skeleton from './Skeleton.svelte';

  let { query, children }: { query: Query<T>; children: Snippet<[T]> } = $props();
</script>

{#if query.value !== undefined}
  {@render children(query.value)}
{:else if query.error}
  <ErrorNotice error={query.error} retry={query.reload} />
{:else if query.loading}
  <Skeleton />
{/if}
