<script lang="ts">
  import Moon from '@lucide/svelte/icons/moon';
  import Sun from '@lucide/svelte/icons/sun';
  import { theme } from '../state/theme.svelte';
</script>

<button class="icon-button" aria-label="Switch between light and dark" onclick={theme.toggle}>
  {#if theme.current === 'dark'}<Sun size={16} />{:else}<Moon size={16} />{/if}
</button>
