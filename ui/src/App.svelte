<script lang="ts">
  import Shell from './features/shell/Shell.svelte';
  import Welcome from './features/welcome/Welcome.svelte';
  import { session } from './state/session.svelte';
  import { theme } from './state/theme.svelte';

  $effect(() => {
    document.documentElement.dataset.theme = theme.current;
  });
</script>

{#if session.dir}
  <Shell />
{:else}
  <Welcome />
{/if}
