<script lang="ts">
  import type { ArchivePart } from '../../api/types';
  import { toggled } from '../../categories';
  import SaveDialog from '../../components/SaveDialog.svelte';
  import { count } from '../../format';
  import { besideStudy } from '../../paths';
  import type { Job } from '../../state/job.svelte';
  import { session } from '../../state/session.svelte';
  import { whoIsWho } from './pseudonyms';

  const PARTS: Record<ArchivePart, [string, string]> = {
    texts: ['The items’ texts', 'Needed to run the jury again.'],
    ids: ['The items’ own ids', 'Otherwise they are item-1, item-2 and so on.'],
    evidence: ['Evidence', 'Passages of the texts, and supervisors’ reasons.'],
    free_text: ['Answers in free text', 'Otherwise each becomes a number.'],
    answers: ['Models’ raw answers', 'They may quote the texts.'],
    transcripts: ['Think-aloud transcripts', 'Word for word, with any names that were said.'],
    names: ['Coders’ names', 'Otherwise people and imported models are person-1, model-1 and so on.'],
  };

  let { close }: { close: () => void } = $props();
  let parts = $state<string[]>([]);
  let columns = $state<string[]>([]);

  async function write(job: Job, file: { path: string; overwrite: boolean }) {
    const contents = { with: parts as ArchivePart[], columns, report: session.reportRequest };
    const done = await job.run('export_archive', { contents, ...file }, session.dir);
    if (!done) return;
    return [
      `Wrote an archive of ${count(done.items, 'item')} to ${file.path}. Its report has the study’s figures.`,
      ...whoIsWho('archive', done.pseudonyms),
      ...done.notes,
    ];
  }
</script>

<SaveDialog title="Archive for a journal" verb="Export" wide suggested={besideStudy('archive.zip')} {write} {close}>
  <p>
    The archive holds the codebook, settings, model digests, prompts, labels and report. Anyone can compute the report
    from it again, with no model. It never holds audio, notes or room chat.
  </p>
  <fieldset aria-label="Also include, if you may publish them">
    <p class="legend">Also include, if you may publish them</p>
    <div>
      {#each Object.entries(PARTS) as [value, [name, text]] (value)}
        <label class="option">
          <input type="checkbox" bind:checked={() => parts.includes(value), () => (parts = toggled(parts, value))} />
          <span>{name}<br /><span class="muted small">{text}</span></span>
        </label>
      {/each}
    </div>
  </fieldset>
  {#if session.overview?.columns.length}
    <fieldset aria-label="Columns of the items to include">
      <p class="legend">Columns of the items to include</p>
      <div class="columns">
        {#each session.overview.columns as value (value)}
          <label class="option">
            <input
              type="checkbox"
              bind:checked={() => columns.includes(value), () => (columns = toggled(columns, value))}
            /><span class="cut">{value}</span>
          </label>
        {/each}
      </div>
    </fieldset>
  {/if}
</SaveDialog>

<style>
  div {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(300px, 1fr));
    gap: 8px 20px;
  }
  .columns {
    grid-template-columns: repeat(auto-fill, minmax(150px, 1fr));
  }
  /* WebKit counts a real legend's height twice until the first click, which then misses its button. */
  .legend {
    margin-bottom: 8px;
    font-weight: 600;
  }
</style>
