<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import CircleDashed from '@lucide/svelte/icons/circle-dashed';
  import type { MemberLine } from '../../api/types';

  let { members }: { members: MemberLine[] } = $props();
</script>

<ul class="row wrap" aria-label="Who has voted">
  {#each members as { name, voted } (name)}
    <li class={['row', { voted }]}>
      {#if voted}<Check size={15} aria-label="Voted" />{:else}<CircleDashed size={15} aria-label="Not yet" />{/if}
      <bdi class="cut">{name}</bdi>
    </li>
  {/each}
</ul>

<style>
  ul {
    gap: 6px;
    max-height: 26vh;
    overflow-y: auto;
  }
  li {
    gap: 5px;
    max-width: 100%;
    padding: 2px 11px 2px 8px;
    border: 1px solid var(--line);
    border-radius: 99px;
    color: var(--muted);
  }
  .voted {
    border-color: transparent;
    background: var(--accent-soft);
    color: var(--accent);
  }
</style>
