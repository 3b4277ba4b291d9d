<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    lead?: string;
    /** The content fills the window and scrolls by itself. */
    full?: boolean;
    actions?: Snippet;
    children: Snippet;
  }
  let { title, lead, full = false, actions, children }: Props = $props();
</script>

<div class={['stack page', { full }]}>
  <header class="row">
    <div class="grow">
      <h1>{title}</h1>
      {#if lead}<p class="muted">{lead}</p>{/if}
    </div>
    {@render actions?.()}
  </header>
  {@render children()}
</div>

<style>
  .page {
    --gap: initial;
    gap: 16px;
    max-width: 1080px;
    margin: 0 auto;
    padding: 26px 32px 40px;
  }
  .full {
    gap: 12px;
    max-width: 1500px;
    height: 100%;
    padding-bottom: 20px;
  }
  h1 {
    overflow-wrap: anywhere;
  }
  header p {
    margin-top: 4px;
  }
</style>
