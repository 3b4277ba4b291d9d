<script lang="ts">
  import Badge from './Badge.svelte';
  import { segments, type Highlight } from './highlights';

  interface Props {
    text: string;
    highlights: Highlight[];
    /** Whose evidence to show alone. */
    focus: string | undefined;
  }
  let { text, highlights, focus }: Props = $props();

  const parts = $derived(segments(text, highlights));
</script>

<!-- White space in this paragraph is the item's own. -->
<!-- prettier-ignore -->
<p class="prose" dir="auto">{#each parts as part, index (index)}{const top = $derived(part.covering.find(({ who }) => !focus || who === focus))}{#if top}<mark class="tinted" style={top.tint}>{part.text}</mark>{:else}{part.text}{/if}{#each part.ending as { badge, who, tint }, at (at)}<Badge sign={badge} {tint} title="Evidence of {who}" />{/each}{/each}</p>

<style>
  p {
    font-size: 18px;
    line-height: 1.75;
    white-space: pre-wrap;
  }
  mark {
    padding-block: 1px;
    border-bottom: 2px solid var(--tint);
    background: var(--tint-soft);
    color: inherit;
  }
</style>
