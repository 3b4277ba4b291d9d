<script lang="ts">
  import SaveDialog from '../../components/SaveDialog.svelte';
  import { endsOtherwise, namedAfterStudy } from '../../paths';
  import type { Job } from '../../state/job.svelte';
  import { session } from '../../state/session.svelte';

  let { close }: { close: () => void } = $props();
  let format = $state<'qdc' | 'xlsx' | 'csv'>('qdc');

  async function write(job: Job, file: { path: string; overwrite: boolean }) {
    const chosen = endsOtherwise(file.path, format) ? undefined : format;
    const done = await job.run('export', { contents: 'codebook', format: chosen, ...file }, session.dir);
    return done && [`Wrote the codebook to ${file.path}.`, ...done.notes];
  }
</script>

<SaveDialog
  title="Export the codebook"
  verb="Export"
  suggested={namedAfterStudy(`codebook.${format}`)}
  ending={format}
  {write}
  {close}
>
  <label class="field">
    <span>Format</span>
    <select bind:value={format}>
      <option value="qdc">REFI-QDA, for NVivo, ATLAS.ti or MAXQDA</option>
      <option value="xlsx">Excel workbook</option>
      <option value="csv">CSV</option>
    </select>
  </label>
  <p class="muted">Each of these loads back into Moot whole.</p>
</SaveDialog>
