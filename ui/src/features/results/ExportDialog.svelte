<script lang="ts">
  import type { ExportContents, ExportFormat } from '../../api/types';
  import SaveDialog from '../../components/SaveDialog.svelte';
  import { count } from '../../format';
  import { besideStudy, endsOtherwise, namedAfterStudy } from '../../paths';
  import type { Job } from '../../state/job.svelte';
  import { Query } from '../../state/query.svelte';
  import { session } from '../../state/session.svelte';
  import { whoIsWho } from '../archive/pseudonyms';

  const CONTENTS: Record<Exclude<ExportContents, 'codebook'> | 'report', [string, string]> = {
    decisions: [
      'Decisions',
      'The jury’s or supervisor’s label for each item and variable, with its stage and evidence.',
    ],
    labels: ['Labels', 'Every coder’s current labels: people’s, members’ and the jury’s.'],
    predictions: [
      'Predictions',
      'The best label of each item, the reference and the chance of being drawn, for regressions.',
    ],
    thinkaloud: ['Think-aloud', 'What each person said about each item, with times and signs of hesitation.'],
    notes: ['Notes', 'Each person’s time on each item, with their flags, skips and typed notes.'],
    traces: ['Traces', 'Each trace with its steps, ratings, defects and debate, or as process-reward data.'],
    comparisons: ['Comparisons', 'The links, divergences, notes and flags made side by side.'],
    rooms: ['Room events', 'All that happened in each room, in order. Votes that were never revealed are left out.'],
    items: ['Items', 'The texts with their other columns, and whether each is in the sample.'],
    report: ['Report', 'The results as one web page to send or print. It holds no item’s text.'],
  };

  let { close }: { close: () => void } = $props();
  let contents = $state<ExportContents | 'report'>(session.screen === 'traces' ? 'traces' : 'decisions');
  let chosen = $state<ExportFormat>(session.screen === 'traces' ? 'jsonl' : 'csv');
  let rater = $state<string>();
  let ids = $state(false);
  let names = $state(false);
  let groups = $state(false);

  const format = $derived(chosen === 'prm' && contents !== 'traces' ? 'jsonl' : chosen);
  const offered = Object.entries(CONTENTS).filter(
    ([value]) => session.overview?.traces || !['traces', 'comparisons'].includes(value),
  );
  const ending = $derived(
    contents === 'report' ? 'html' : format === 'excel_csv' ? 'csv' : format === 'prm' ? 'prm.jsonl' : format,
  );
  const suggested = $derived((contents === 'report' ? besideStudy : namedAfterStudy)(`${contents}.${ending}`));

  const raters = new Query(() => (format === 'prm' ? session.call('list_raters', null) : undefined));

  async function write(job: Job, file: { path: string; overwrite: boolean }) {
    if (contents === 'report') {
      const request = { ...session.reportRequest, by: groups ? session.sharesBy : undefined };
      const done = await job.run('export_report', { request, ids, names, ...file }, session.dir);
      return done && [`Wrote the report to ${file.path}.`, ...whoIsWho('report', done.pseudonyms), ...done.notes];
    }
    const coder = format === 'prm' ? rater : undefined;
    const asked = endsOtherwise(file.path, ending) ? undefined : format;
    const done = await job.run('export', { contents, format: asked, coder, ...file }, session.dir);
    return done && [`Wrote ${count(done.rows, 'row')} to ${file.path}.`, ...done.notes];
  }
</script>

<SaveDialog title="Export" verb="Export" wide {suggested} {ending} {write} {close}>
  <fieldset aria-label="What to export">
    {#each offered as [value, [name, text]] (value)}
      <label class="option">
        <input type="radio" name="contents" {value} bind:group={contents} />
        <span>{name}<br /><span class="muted small">{text}</span></span>
      </label>
    {/each}
  </fieldset>
  {#if contents === 'report'}
    <fieldset aria-label="Also include, if you may publish them">
      <label class="option"><input type="checkbox" bind:checked={ids} /><span>Include the items’ own ids</span></label>
      <label class="option"><input type="checkbox" bind:checked={names} /><span>Include coders’ names</span></label>
      {#if session.sharesBy}
        <label class="option">
          <input type="checkbox" bind:checked={groups} /><span>Include the shares by {session.sharesBy}</span>
        </label>
      {/if}
    </fieldset>
  {:else}
    <div class="equal-columns">
      <label class="field">
        <span>Format</span>
        <select bind:value={() => format, (value) => (chosen = value)}>
          <option value="csv">CSV, for R, Python or Stata</option>
          <option value="xlsx">Excel workbook</option>
          <option value="excel_csv">CSV, for Excel</option>
          <option value="jsonl">JSON Lines</option>
          <option value="parquet">Parquet, for large tables in R or Python</option>
          {#if contents === 'traces'}<option value="prm"> Process-reward data, for training </option>{/if}
        </select>
      </label>
      {#if format === 'prm'}
        <label class="field">
          <span>Whose ratings</span>
          <select bind:value={rater}>
            <option value={undefined}>Everyone’s</option>
            {#each raters.value ?? [] as name (name)}<option>{name}</option>{/each}
          </select>
        </label>
      {/if}
    </div>
  {/if}
</SaveDialog>

<style>
  fieldset {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(300px, 1fr));
    gap: 8px 20px;
  }
</style>
