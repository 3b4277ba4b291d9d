<script lang="ts">
  import { session } from '../../state/session.svelte';

  const adopt = () =>
    session.act(session.repair, 'adopt_jury', null, { title: 'Use the later jury’s decisions?', verb: 'Use them' });
</script>

{#if session.overview?.waiting_jury}
  <button class="button" disabled={session.repair.running} onclick={adopt}>Use its decisions</button>
{/if}
