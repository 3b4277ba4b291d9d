<script lang="ts">
  import type { ItemsImport, ItemsImported } from '../../api/types';
  import { count, number } from '../../format';
  import { Job } from '../../state/job.svelte';
  import { Query } from '../../state/query.svelte';
  import { session } from '../../state/session.svelte';
  import ColumnSelect from './ColumnSelect.svelte';
  import ImportDialog from './ImportDialog.svelte';

  let { close }: { close: () => void } = $props();
  let fileOptions = $state.raw({ encoding: null });
  const options = $state({ split_paragraphs: false, skip_empty: false });
  const job = new Job();

  // A remedy can turn this on from outside, so the name of the dialog holds it.
  const update = $derived(session.modal === 'update items');
  const file = $derived({ path: session.file.trim(), ...fileOptions });
  // The choice of columns is reset when the file changes.
  let chosen: Pick<ItemsImport, 'id' | 'text'> = $derived(file && { id: null, text: [] });
  const preview = new Query(
    () => (file.path ? session.call('preview_items', { file, ...chosen, ...options, update }) : undefined),
    { followsStudy: false, delay: 400 },
  );
  const id = $derived(preview.value?.id);
  const text = $derived(preview.value?.text ?? []);

  function chooseText(index: number, column: string) {
    chosen = { ...chosen, text: text.toSpliced(index, 1, column).filter(Boolean) };
  }

  $effect(() => {
    void update;
    job.error = undefined;
  });

  async function submit() {
    const request = { file, id: chosen.id, text, ...options, update };
    const asksIf = ({ corrected }: ItemsImported) => corrected > 0;
    const done = await (update
      ? session.act(job, 'import_items', request, { title: 'Update these items?', verb: 'Update', asksIf })
      : job.run('import_items', request, session.dir).finally(session.refresh));
    if (!done) return;
    const what = update
      ? `Updated ${count(done.updated, 'item')}, and added ${number(done.added)}.`
      : `Imported ${count(done.added, 'item')}.`;
    return [
      `${what} The study has ${number(done.items)}, with ${number(done.sample)} in the sample.`,
      done.unchanged && `${number(done.unchanged)} were there already.`,
      done.skipped_empty && `Skipped ${count(done.skipped_empty, 'empty row')}.`,
      ...done.notes,
    ];
  }
</script>

<ImportDialog
  title="Import texts"
  verb={update ? 'Update' : 'Import'}
  bind:fileOptions
  preview={preview.value?.table}
  previewError={preview.error}
  role={(column) => (text.includes(column) ? 'text' : column === id ? 'id' : undefined)}
  {job}
  {close}
  {submit}
>
  {#snippet children(columns)}
    <div class="fields">
      <ColumnSelect
        label="Ids"
        {columns}
        value={id}
        none="Make from the texts"
        choose={(id) => (chosen = { ...chosen, id })}
      />
      {#each [...text, ''] as column, index (index)}
        <ColumnSelect
          label={index ? 'Followed by' : 'Texts'}
          {columns}
          value={column}
          none={index ? 'Nothing' : update && !column ? 'Keep the texts' : undefined}
          choose={(column) => chooseText(index, column)}
        />
      {/each}
    </div>
    <div class="row options">
      <label class="row"><input type="checkbox" bind:checked={options.split_paragraphs} />Split into paragraphs</label>
      <label class="row"><input type="checkbox" bind:checked={options.skip_empty} />Skip empty texts</label>
      {#if session.overview?.items}
        <label class="row">
          <input
            type="checkbox"
            bind:checked={() => update, (on) => (session.modal = on ? 'update items' : 'import items')}
          />
          Update existing items
        </label>
      {/if}
    </div>
    <p class="muted small">
      {update
        ? 'An item with the same id takes this file’s text and other columns, and keeps its labels.'
        : 'Other columns are kept with each item, and never shown to a model.'}
    </p>
  {/snippet}
</ImportDialog>

<style>
  .options {
    gap: 20px;
  }
</style>
