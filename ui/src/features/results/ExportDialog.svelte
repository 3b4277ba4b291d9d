<script lang="ts">
  import type { Contents, Exported, Format } from '../../api/types';
  import Dialog from '../../components/Dialog.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Notice from '../../components/Notice.svelte';
  import PathField from '../../components/PathField.svelte';
  import ProgressBar from '../../components/ProgressBar.svelte';
  import { count } from '../../format';
  import { Job } from '../../state/job.svelte';
  import { session } from '../../state/session.svelte';

  const CONTENTS: Record<Contents, [string, string]> = {
    decisions: ['Decisions', 'The jury’s label for each item and variable, with its stage, evidence and text.'],
    labels: ['Labels', 'Every coder’s current labels: people’s, members’ and the jury’s.'],
    thinkaloud: ['Think-aloud', 'What each person said about each item, with times and signs of hesitation.'],
    notes: ['Notes', 'Each person’s time on each item, with their flags, skips and typed notes.'],
    items: ['Items', 'The texts with their other columns, and whether each is in the sample.'],
  };

  let { close }: { close: () => void } = $props();
  let contents = $state<Contents>('decisions');
  let format = $state<Format>('csv');
  let path = $derived(`${session.dir}/${contents}.${format === 'jsonl' ? 'jsonl' : 'csv'}`);
  let done = $state<Exported>();
  let refused = $state('');
  const job = new Job();

  const overwrite = $derived(job.error?.code === 'exists' && refused === path);

  async function submit() {
    if (done) return close();
    done = await job.run('export', { contents, format, path, overwrite }, session.dir);
    refused = path;
  }
</script>

<Dialog title="Export" {close} {submit}>
  {#if done}
    <Notice tone="good">
      <p>Wrote {count(done.rows, 'row')} to {path}.</p>
      {#each done.notes as note (note)}<p>{note}</p>{/each}
    </Notice>
  {:else}
    <fieldset class="stack" aria-label="What to export">
      {#each Object.entries(CONTENTS) as [value, [name, text]] (value)}
        <label class="row">
          <input type="radio" name="contents" {value} bind:group={contents} />
          <span>{name}<br /><span class="muted small">{text}</span></span>
        </label>
      {/each}
    </fieldset>
    <label class="field">
      <span>Format</span>
      <select bind:value={format}>
        <option value="csv">CSV, for R, Python or Stata</option>
        <option value="excel_csv">CSV, for Excel</option>
        <option value="jsonl">JSON Lines</option>
      </select>
    </label>
    <PathField label="Save as" kind="new file" bind:value={path} />
    <ErrorNotice error={job.error} />
  {/if}
  {#snippet footer()}
    {#if job.running && job.progress}
      <div class="grow"><ProgressBar {job} /></div>
    {:else}
      <button class="button primary">{done ? 'Done' : overwrite ? 'Replace the file' : 'Export'}</button>
    {/if}
  {/snippet}
</Dialog>

<style>
  label.row {
    gap: 12px;
  }
</style>
