<script lang="ts">
  import type { Overview } from '../../api/types';
  import Page from '../../components/Page.svelte';
  import Desk from '../desk/Desk.svelte';
  import NotRunYet from '../jury/NotRunYet.svelte';

  let { study }: { study: Overview } = $props();
</script>

{#if study.decided.some(Boolean)}
  <Desk {study} review />
{:else}
  <Page title="Review" lead="Decide where the jury has no majority, and check a sample of where it was sure.">
    <NotRunYet {study} />
  </Page>
{/if}
