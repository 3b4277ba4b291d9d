<script lang="ts">
  import type { Component } from 'svelte';
  import { Unreachable } from '../api/browser';
  import ErrorNotice from './ErrorNotice.svelte';

  /** A part of the UI that is fetched only by those who need it. */
  let { load }: { load: () => Promise<{ default: Component }> } = $props();
</script>

{#await load() then { default: Part }}
  <Part />
{:catch}
  <ErrorNotice error={new Unreachable()} retry={() => location.reload()} />
{/await}
