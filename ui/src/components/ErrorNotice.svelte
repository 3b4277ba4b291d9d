<script lang="ts">
  import type { ErrorReply } from '../api/types';
  import { sentence } from '../format';
  import Notice from './Notice.svelte';

  let { error, retry }: { error: ErrorReply | null | undefined; retry?: () => void } = $props();

  // A hint names a command's option in brackets. Here the form has a control for it.
  const hint = $derived((error?.hint ?? '').replace(/ \(`[^)]*`\)/g, '').split('`'));
</script>

{#if error}
  <Notice tone="bad">
    <p><strong>{sentence(error.message)}</strong></p>
    <p>
      {#each hint as part, index (index)}{#if index % 2}<code>{part}</code>{:else}{part}{/if}{/each}
      {#if retry}<button type="button" class="link" onclick={retry}>Try again</button>{/if}
    </p>
  </Notice>
{/if}

<style>
  strong {
    font-weight: 600;
  }
  code {
    font-size: 12.5px;
  }
</style>
