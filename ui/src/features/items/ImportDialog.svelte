<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { ErrorReply, TablePreview, TableFile } from '../../api/types';
  import JobDialog from '../../components/JobDialog.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import FileField from '../../components/FileField.svelte';
  import type { Job, Outcome } from '../../state/job.svelte';
  import { session } from '../../state/session.svelte';

  interface Props {
    title: string;
    verb?: string;
    fileOptions: Omit<TableFile, 'path'>;
    preview: TablePreview | undefined;
    previewError: ErrorReply | undefined;
    /** What each column will be used for. */
    role: (column: string) => string | undefined;
    job: Job;
    close: () => void;
    submit: () => Promise<Outcome | undefined>;
    children: Snippet<[string[]]>;
  }
  let {
    title,
    verb = 'Import',
    fileOptions = $bindable(),
    preview,
    previewError,
    role,
    job,
    ...rest
  }: Props = $props();
</script>

<JobDialog {title} {verb} wide disabled={!preview} {job} close={() => (job.stop(), rest.close())} submit={rest.submit}>
  <FileField
    bind:path={session.file}
    bind:fileOptions
    folders
    placeholder="Type a path, or drop a file or folder here"
  />
  <ErrorNotice error={job.error ? undefined : previewError} />
  {#if preview}
    {@render rest.children(preview.columns)}
    <div class="sheet">
      <table>
        <thead>
          <tr>
            {#each preview.columns as column (column)}
              <th>
                {column}
                {#if role(column)}<span class="tag accent">{role(column)}</span>{/if}
              </th>
            {/each}
          </tr>
        </thead>
        <tbody>
          {#each preview.rows as row, index (index)}
            <tr>
              {#each preview.columns as column, at (column)}
                <td class={{ muted: !role(column) }}><div class="cut">{row[at]}</div></td>
              {/each}
            </tr>
          {/each}
        </tbody>
      </table>
    </div>
  {/if}

  {#snippet aside()}<p class="grow muted small">
      {preview ? `${preview.format}. Nothing is stored until you import.` : ''}
    </p>{/snippet}
</JobDialog>

<style>
  .sheet {
    overflow-x: auto;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--card);
  }
  table {
    width: 100%;
    font-size: 13px;
  }
  th,
  td {
    padding: 6px 12px;
    white-space: nowrap;
  }
  td {
    border-top: 1px solid var(--line);
  }
  td div {
    max-width: 460px;
  }
</style>
