<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import { tick, type Snippet } from 'svelte';
  import type { VariableType } from '../../api/types';
  import { tintAt } from '../../categories';
  import ListButtons from '../../components/ListButtons.svelte';
  import CategoryRow from './CategoryRow.svelte';
  import { hasCategories, newCategory, type VariableForm } from './draft.svelte';

  const TYPES: Record<VariableType, { name: string; help: string }> = {
    single: { name: 'One category', help: 'Each text gets exactly one of these.' },
    multiple: { name: 'Several categories', help: 'Each text gets all that apply, or none.' },
    ordinal: { name: 'A scale', help: 'List the steps in order, lowest first.' },
    boolean: { name: 'Yes or no', help: 'A yes needs evidence from the text; a no does not.' },
    text: { name: 'Free text', help: 'A few words, such as a name or a place.' },
  };

  let { variable = $bindable(), children }: { variable: VariableForm; children: Snippet } = $props();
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
    <div><button type="button" class="link" onclick={addCategory}><Plus size={15} />Add a category</button></div>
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
  ul {
    gap: 6px;
  }
</style>
