<script lang="ts">
  import Dialog from '../../components/Dialog.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import { Job } from '../../state/job.svelte';
  import { session } from '../../state/session.svelte';

  interface Props {
    coder: string;
    /** This is an item's id, or null for all items. */
    item: string | null;
    erased: () => unknown;
    close: () => void;
  }
  let { coder, item, erased, close }: Props = $props();
  const job = new Job();

  async function erase() {
    if (!(await session.change(job, 'erase_recordings', { coder, item }))) return;
    erased();
    close();
  }
</script>

<Dialog title={item === null ? `Erase all recordings by ${coder}?` : `Erase the recording of item ${item}?`} {close}>
  <p>The sound and the transcript are removed from this study for good. Labels and typed notes stay.</p>
  <p class="muted">Files that you exported, and copies of the study, are not touched.</p>
  <ErrorNotice error={job.error} />
  {#snippet footer()}
    <button type="button" class="button" onclick={close}>Keep</button>
    <button type="button" class="button danger" disabled={job.running} onclick={erase}>Erase</button>
  {/snippet}
</Dialog>
