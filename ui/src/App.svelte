<script lang="ts">
  import { inWindow } from './api/client';
  import Lazy from './components/Lazy.svelte';
  import { theme } from './state/theme.svelte';

  const load = () =>
    inWindow ? import('./features/shell/InWindow.svelte') : import('./features/visitor/InBrowser.svelte');

  $effect(() => {
    document.documentElement.dataset.theme = theme.current;
  });
</script>

<Lazy {load} />
