<script lang="ts">
  import type { ErrorReply } from '../api/types';
  import { sentence, withoutOptions } from '../format';
  import Notice from './Notice.svelte';

  let { error, retry }: { error: ErrorReply | null | undefined; retry?: () => void } = $props();

  const hint = $derived(withoutOptions(error?.hint ?? '').split('`'));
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
    white-space: pre-line;
  }
  code {
    font-size: 12.5px;
  }
</style>
