<script lang="ts">
  import FileText from '@lucide/svelte/icons/file-text';
  import Search from '@lucide/svelte/icons/search';
  import Trash from '@lucide/svelte/icons/trash-2';
  import type { Overview } from '../../api/types';
  import Empty from '../../components/Empty.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import Page from '../../components/Page.svelte';
  import SearchField from '../../components/SearchField.svelte';
  import { count, number } from '../../format';
  import { PagedQuery } from '../../state/query.svelte';
  import { session } from '../../state/session.svelte';
  import RemoveItems from './RemoveItems.svelte';

  const MOST_METADATA = 6;

  let { study }: { study: Overview } = $props();
  let search = $state('');
  let sampleOnly = $state(false);
  /** The id that the dialog for removing starts with, which may be empty. */
  let removing = $state<string>();

  const items = new PagedQuery(
    () => ({ search, sample_only: sampleOnly }),
    (filter, after) => session.call('list_items', { ...filter, after }),
  );
</script>

<Page
  title="Items"
  lead={study.items ? `${count(study.items, 'text')}, with ${number(study.sample)} in the sample.` : ''}
>
  {#snippet actions()}
    {#if study.items}
      <button class="button" onclick={() => (session.modal = 'sample')}>Change sample</button>
      <button class="button" onclick={() => (session.modal = 'import audio')}>Import recordings</button>
      <button class="button" onclick={() => (session.modal = 'import labels')}>Import labels</button>
      <button class="button" onclick={() => (session.modal = 'import items')}>Import texts</button>
    {/if}
  {/snippet}

  {#if !study.items}
    <Empty
      icon={FileText}
      title="Bring your texts"
      text="Drop a spreadsheet, a folder of texts or another tool’s export on this window. You will see a preview before anything is stored."
    >
      <button class="button primary" onclick={() => (session.modal = 'import items')}>Import texts</button>
    </Empty>
  {:else}
    <div class="row filters">
      <SearchField bind:value={search} />
      <label class="row"><input type="checkbox" bind:checked={sampleOnly} />Only the sample</label>
      <button class="link" onclick={() => (removing = '')}>Remove items…</button>
    </div>
    <Loaded query={items}>
      {#snippet children({ rows, next })}
        <ul>
          {#each rows as item (item.key)}
            <li>
              <p class="row wrap muted small">
                <strong>{item.id}</strong>
                {#if item.in_sample}<span class="tag accent">sample</span>{/if}
                {#each item.metadata.slice(0, MOST_METADATA) as [name, value] (name)}
                  <span class="cut meta">{name}: {value}</span>
                {/each}
              </p>
              <p class="prose" dir="auto">{item.excerpt}</p>
              <button
                class="icon-button"
                title="Remove or erase"
                aria-label="Remove item {item.id}"
                onclick={() => (removing = item.id)}
              >
                <Trash size={15} />
              </button>
            </li>
          {:else}
            <Empty icon={Search} title="No item matches" text="Try fewer or other words." />
          {/each}
        </ul>
        {#if next !== null}<button class="button" onclick={items.more}>Show more</button>{/if}
      {/snippet}
    </Loaded>
  {/if}
</Page>

{#if removing !== undefined}<RemoveItems id={removing} close={() => (removing = undefined)} />{/if}

<style>
  .filters {
    gap: 16px;
  }
  li {
    position: relative;
    padding: 12px 36px 12px 0;
    border-bottom: 1px solid var(--line);
  }
  li .prose {
    max-width: 820px;
    margin-top: 2px;
  }
  .icon-button {
    position: absolute;
    top: 8px;
    right: 0;
  }
  @media (hover: hover) {
    li:not(:hover, :focus-within) .icon-button {
      opacity: 0;
    }
  }
  .meta {
    max-width: 240px;
  }
</style>
