<script lang="ts">
  import { type Snippet, untrack } from 'svelte';
  import { withEnding } from '../paths';
  import { Job } from '../state/job.svelte';
  import JobDialog from './JobDialog.svelte';
  import PathField from './PathField.svelte';

  interface Props {
    title: string;
    verb: string;
    suggested: string;
    /** The chosen format's ending. When it changes, a typed path changes in its ending alone. */
    ending?: string;
    wide?: boolean;
    /** Writes the file, and gives the sentences to show afterwards. */
    write: (job: Job, file: { path: string; overwrite: boolean }) => Promise<string[] | undefined>;
    close: () => void;
    children: Snippet;
  }
  let { title, verb, suggested, ending, wide = false, write, close, children }: Props = $props();
  let typed = $state<string>();
  let refused = $state('');
  const job = new Job();

  const path = $derived(typed ?? suggested);
  const overwrite = $derived(job.error?.code === 'exists' && refused === path);

  $effect(() => {
    if (ending) untrack(() => (typed &&= withEnding(typed, ending)));
  });

  async function submit() {
    const outcome = await write(job, { path, overwrite });
    refused = path;
    return outcome;
  }
</script>

<JobDialog {title} verb={overwrite ? 'Replace the file' : verb} {wide} {job} {close} {submit}>
  {@render children()}
  <PathField label="Save as" kind="new file" bind:value={() => path, (value) => (typed = value)} />
</JobDialog>
