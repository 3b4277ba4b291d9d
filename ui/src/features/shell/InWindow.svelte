<script lang="ts">
  import { session } from '../../state/session.svelte';
  import Welcome from '../welcome/Welcome.svelte';
  import Shell from './Shell.svelte';
</script>

{#if session.dir}
  <Shell />
{:else}
  <Welcome />
{/if}
