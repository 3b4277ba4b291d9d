<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import type { Value, Variable } from '../../api/types';
  import { keyed } from './keys';

  /** Past this many, categories are set closer and can be found by name. */
  const FEW = 8;
  const MOST_LISTED = 60;

  let { variable, chosen, choose }: { variable: Variable; chosen: Value | null; choose: (value: Value) => void } =
    $props();
  let search = $state('');

  const all = $derived(keyed(variable));
  const ticked = $derived([chosen].flat());
  const found = $derived.by(() => {
    const wanted = search.trim().toLowerCase();
    const matches = all.filter(({ name }) => name.toLowerCase().includes(wanted));
    return wanted ? matches.sort((a, b) => a.name.length - b.name.length) : matches;
  });
  const listed = $derived(found.filter(({ value }, at) => at < MOST_LISTED || ticked.includes(value as string)));

  function pick(value: Value) {
    search = '';
    (document.activeElement as HTMLElement | null)?.blur();
    choose(value);
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.key === 'Escape') search = '';
    if (event.key !== 'Enter' || !search.trim() || !found[0]) return;
    event.stopPropagation();
    pick(found[0].value);
  }
</script>

{#if all.length > FEW}
  <input name="find" aria-label="Find a category" placeholder="Find a category (/)" bind:value={search} {onkeydown} />
{/if}
<div class={['stack', { many: all.length > FEW }]}>
  {#each listed as { value, name, tint, key, definition } (value)}
    {const isChosen = $derived(ticked.includes(value as string))}
    <button
      class="choice tinted"
      style={tint}
      aria-pressed={isChosen}
      aria-keyshortcuts={key}
      onclick={() => pick(value)}
    >
      <span class="grow">
        <strong>{name}</strong>
        {#if definition}<span class="muted small">{definition}</span>{/if}
      </span>
      {#if isChosen}<Check size={17} />{/if}
      <kbd aria-hidden="true">{key?.toUpperCase() ?? '·'}</kbd>
    </button>
  {:else}
    <p class="muted">No category has that in its name.</p>
  {/each}
  {#if found.length > listed.length}<p class="muted small">
      {found.length - listed.length} more: find them by name.
    </p>{/if}
</div>

<style>
  div {
    gap: 6px;
  }
  .many {
    gap: 3px;
  }
  .many button {
    padding: 3px 10px 3px 4px;
    border-radius: var(--radius);
  }
  .many strong {
    display: inline;
    margin-right: 4px;
    line-height: 24px;
  }
</style>
