<script lang="ts">
  import { session } from '../../state/session.svelte';

  const WORDING = { title: 'Take the traces’ problems out of the items?', verb: 'Set them apart' };

  const setApart = () => session.act(session.repair, 'set_problems_apart', null, WORDING);
</script>

{#if session.overview?.stray_problems}
  <button class="button" disabled={session.repair.running} onclick={setApart}>Set the problems apart</button>
{/if}
