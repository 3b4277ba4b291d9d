<script lang="ts">
  import type { Snippet } from 'svelte';
  import { Job } from '../state/job.svelte';
  import Dialog from './Dialog.svelte';
  import ErrorNotice from './ErrorNotice.svelte';
  import Notice from './Notice.svelte';
  import PathField from './PathField.svelte';
  import ProgressBar from './ProgressBar.svelte';

  interface Props {
    title: string;
    verb: string;
    suggested: string;
    wide?: boolean;
    /** Gives what to say once the file is written. */
    write: (job: Job, file: { path: string; overwrite: boolean }) => Promise<string[] | undefined>;
    close: () => void;
    children: Snippet;
  }
  let { title, verb, suggested, wide = false, write, close, children }: Props = $props();
  let path = $derived(suggested);
  let done = $state<string[]>();
  let refused = $state('');
  const job = new Job();

  const overwrite = $derived(job.error?.code === 'exists' && refused === path);

  async function submit() {
    if (done) return close();
    done = await write(job, { path, overwrite });
    refused = path;
  }
</script>

<Dialog {title} wide={wide && !done} {close} {submit}>
  {#if done}
    <Notice tone="good">
      {#each done as line, index (index)}<p>{line}</p>{/each}
    </Notice>
  {:else}
    {@render children()}
    <PathField label="Save as" kind="new file" bind:value={path} />
    <ErrorNotice error={job.error} />
  {/if}
  {#snippet footer()}
    {#if job.running && job.progress}
      <div class="grow"><ProgressBar {job} /></div>
    {:else}
      <button class="button primary">{done ? 'Done' : overwrite ? 'Replace the file' : verb}</button>
    {/if}
  {/snippet}
</Dialog>
