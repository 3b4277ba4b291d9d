<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { ErrorReply, Preview } from '../../api/types';
  import Dialog from '../../components/Dialog.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Notice from '../../components/Notice.svelte';
  import PathField from '../../components/PathField.svelte';
  import ProgressBar from '../../components/ProgressBar.svelte';
  import type { Job } from '../../state/job.svelte';
  import { session } from '../../state/session.svelte';

  const ENCODINGS = {
    'windows-1252': 'Western (Windows)',
    macintosh: 'Western (Mac)',
    'windows-1250': 'Central European',
    'windows-1251': 'Cyrillic',
    gb18030: 'Chinese',
    shift_jis: 'Japanese',
  };

  interface Props {
    title: string;
    encoding: string | null;
    preview: Preview | undefined;
    previewError: ErrorReply | undefined;
    /** What each column will be used for. */
    role: (column: string) => string | undefined;
    job: Job;
    /** Sentences about the finished import. */
    outcome: string[] | undefined;
    close: () => void;
    submit: () => void;
    children: Snippet<[string[]]>;
  }
  let { title, encoding = $bindable(), preview, previewError, role, job, outcome, ...rest }: Props = $props();

  function close() {
    job.stop();
    rest.close();
  }
</script>

<Dialog {title} wide={!outcome} {close} submit={outcome ? close : rest.submit}>
  {#if outcome}
    <Notice tone="good">
      {#each outcome as line (line)}<p>{line}</p>{/each}
    </Notice>
  {:else}
    <div class="source">
      <PathField label="File" kind="file" bind:value={session.file} placeholder="Type a path, or drop a file here" />
      <label class="field">
        <span>Encoding</span>
        <select bind:value={encoding}>
          <option value={null}>Unicode</option>
          {#each Object.entries(ENCODINGS) as [value, name] (value)}<option {value}>{name}</option>{/each}
        </select>
      </label>
    </div>
    <ErrorNotice error={job.error ?? previewError} />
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
  {/if}

  {#snippet footer()}
    {#if outcome}
      <button class="button primary" {@attach (button) => button.focus()}>Done</button>
    {:else if job.running}
      <div class="grow"><ProgressBar {job} /></div>
    {:else}
      <p class="grow muted small">{preview ? `${preview.format}. Nothing is stored until you import.` : ''}</p>
      <button class="button primary" disabled={!preview}>Import</button>
    {/if}
  {/snippet}
</Dialog>

<style>
  .source {
    display: grid;
    grid-template-columns: 1fr 180px;
    gap: 12px;
  }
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
