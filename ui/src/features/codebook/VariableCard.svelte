<script lang="ts">
  import Merge from '@lucide/svelte/icons/merge';
  import Plus from '@lucide/svelte/icons/plus';
  import { tick, type Snippet } from 'svelte';
  import { tintAt } from '../../categories';
  import ListButtons from '../../components/ListButtons.svelte';
  import CategoryRow from './CategoryRow.svelte';
  import { hasCategories, newCategory, type VariableForm } from './draft.svelte';
  import { TYPES } from './words';

  interface Props {
    variable: VariableForm;
    /** Categories can be merged only while the codebook has no unsaved changes. */
    merge: (() => void) | undefined;
    children: Snippet;
  }
  let { variable = $bindable(), merge, children }: Props = $props();
  let list = $state<HTMLElement>();

  async function addCategory() {
    variable.categories.push(newCategory());
    await tick();
    list?.lastElementChild?.querySelector('input')?.focus();
  }
</script>

<section class="card stack" aria-label="Variable {variable.id}">
  <div class="row head">
    <label class="field id"><span>Variable</span><input bind:value={variable.id} placeholder="topic" /></label>
    <label class="field grow">
      <span>Question</span>
      <input bind:value={variable.question} placeholder="What is the text mainly about?" />
    </label>
    <label class="field">
      <span>Answer</span>
      <select bind:value={variable.type}>
        {#each Object.entries(TYPES) as [value, { name }] (value)}<option {value}>{name}</option>{/each}
      </select>
    </label>
    <div class="row buttons">{@render children()}</div>
  </div>
  <p class="muted small">{TYPES[variable.type].help}</p>
  {#if hasCategories(variable)}
    <ul class="stack" bind:this={list}>
      {#each variable.categories as category, index (category)}
        <CategoryRow bind:category={() => category, () => {}} {index} tint={tintAt(variable, index)}>
          <ListButtons
            list={variable.categories}
            {index}
            name="category {index + 1}"
            change={(all) => (variable.categories = all)}
          />
        </CategoryRow>
      {/each}
    </ul>
    <div class="row links">
      <button type="button" class="link" onclick={addCategory}><Plus size={15} />Add a category</button>
      {#if variable.categories.length > 2}
        <button
          type="button"
          class="link"
          disabled={!merge}
          title={merge ? undefined : 'Save the codebook first'}
          onclick={merge}
        >
          <Merge size={15} />Merge two categories…
        </button>
      {/if}
    </div>
  {:else if variable.categories.some(({ value, definition }) => value || definition)}
    <p class="muted small">
      Its categories are kept until you save, and come back if you choose an answer that has some.
    </p>
  {/if}
</section>

<style>
  .head {
    align-items: flex-end;
  }
  .id {
    width: 188px;
  }
  .id input {
    font-weight: 600;
  }
  .buttons {
    height: 34px;
  }
  .links {
    gap: 20px;
  }
  ul {
    gap: 6px;
  }
</style>
