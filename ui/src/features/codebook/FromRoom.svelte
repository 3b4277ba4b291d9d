<script lang="ts">
  import Notice from '../../components/Notice.svelte';
  import { draft, type RoomRemark } from './draft.svelte';

  let { remark }: { remark: RoomRemark } = $props();

  const category = $derived(
    draft.form.variables
      .find(({ id }) => id === remark.variable)
      ?.categories.find(({ value }) => value === remark.category),
  );

  function add(wording: string) {
    if (category) category.definition = `${category.definition} ${wording}`.trim();
    else draft.form.instructions = `${draft.form.instructions}\n${wording}`.trim();
    draft.remark = undefined;
  }
</script>

<Notice>
  <div class="stack" {@attach (notice) => notice.scrollIntoView({ block: 'center' })}>
    <p>{remark.lead}</p>
    {#each remark.quotes as quote, index (index)}<blockquote class="prose" dir="auto">{quote}</blockquote>{/each}
    <div class="row">
      {#if remark.wording}
        <button class="button" onclick={() => add(remark.wording ?? '')}>
          Add to {category ? `the definition of ${category.value}` : 'the instructions'}
        </button>
      {/if}
      <button class="button" onclick={() => (draft.remark = undefined)}>Put it away</button>
    </div>
  </div>
</Notice>

<style>
  .stack {
    gap: 8px;
  }
  blockquote {
    padding-inline-start: 12px;
    border-inline-start: 2px solid var(--warn);
  }
</style>
