<script lang="ts">
  import SlidersHorizontal from '@lucide/svelte/icons/sliders-horizontal';
  import type { Snippet } from 'svelte';
  import GrowingText from '../../components/GrowingText.svelte';
  import type { CategoryForm } from './draft.svelte';

  interface Props {
    category: CategoryForm;
    index: number;
    tint: string;
    children: Snippet;
  }
  let { category = $bindable(), index, tint, children }: Props = $props();
  let open = $state(false);

  const extended = $derived(
    category.examples.some(Boolean) || category.spoken.some(Boolean) || !category.needs_evidence,
  );
</script>

<li class="stack">
  <div class="row">
    <span class="dot tinted" style={tint}></span>
    <input class="value" aria-label="Category {index + 1}" placeholder="Category" bind:value={category.value} />
    <GrowingText label="Definition {index + 1}" placeholder="When does it apply?" bind:value={category.definition} />
    <button
      type="button"
      class={['icon-button', { extended }]}
      aria-label="More about category {index + 1}"
      title="Examples and more"
      aria-expanded={open}
      onclick={() => (open = !open)}
    >
      <SlidersHorizontal size={15} />
    </button>
    {@render children()}
  </div>
  {#if open}
    <div class="more">
      <label class="field examples">
        <span>Examples, one on each line. Models are shown them.</span>
        <textarea
          rows="2"
          bind:value={() => category.examples.join('\n'), (text) => (category.examples = text.split('\n'))}></textarea>
      </label>
      <label class="field">
        <span>Shown as</span><input bind:value={category.label} placeholder={category.value} />
      </label>
      <label class="field">
        <span>Other ways to say it aloud, with commas between</span>
        <input bind:value={() => category.spoken.join(','), (text) => (category.spoken = text.split(','))} />
      </label>
      <label class="row">
        <input type="checkbox" bind:checked={category.needs_evidence} />
        <span>Needs evidence <span class="muted small">(turn off for “not stated”)</span></span>
      </label>
    </div>
  {/if}
</li>

<style>
  li {
    gap: 8px;
  }
  .dot {
    flex: none;
    width: 10px;
    height: 10px;
    border-radius: 50%;
    background: var(--tint);
  }
  .value {
    width: 170px;
    font-weight: 500;
  }
  .extended {
    background: var(--accent-soft);
    color: var(--accent);
  }
  .more {
    display: grid;
    grid-template-columns: 1fr 1fr;
    align-items: end;
    gap: 10px 16px;
    margin: 0 0 8px 18px;
    padding: 12px;
    border-radius: var(--radius);
    background: var(--chrome);
  }
  .more .row {
    height: 34px;
  }
  .examples {
    grid-column: 1 / -1;
  }
</style>
