<script lang="ts">
  import type { AnswersImported } from '../../api/types';
  import Dialog from '../../components/Dialog.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Notice from '../../components/Notice.svelte';
  import PathField from '../../components/PathField.svelte';
  import { count } from '../../format';
  import { Job } from '../../state/job.svelte';
  import { session } from '../../state/session.svelte';

  let { close }: { close: () => void } = $props();
  let path = $state('');
  let supervisor = $state(session.person);
  let done = $state.raw<AnswersImported>();
  const job = new Job();

  async function submit() {
    if (done) return close();
    done = await job.run('import_answers', { path, supervisor }, session.dir);
  }
</script>

<Dialog title="Import a supervisor’s answers" {close} {submit}>
  {#if done}
    <Notice tone="good">
      Imported {count(done.added, 'ruling')} ({done.unchanged} already there). {count(done.open, 'request')} still open.
      {#each done.notes as note (note)}<p>{note}</p>{/each}
    </Notice>
  {:else}
    <PathField label="A JSON Lines or CSV file of answers" kind="file" bind:value={path} />
    <label class="field"><span>Whose answers they are</span><input bind:value={supervisor} required /></label>
    <ErrorNotice error={job.error} />
  {/if}
  {#snippet footer()}<button class="button primary" disabled={job.running}>{done ? 'Done' : 'Import'}</button>{/snippet}
</Dialog>
