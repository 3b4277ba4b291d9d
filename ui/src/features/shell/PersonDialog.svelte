<script lang="ts">
  import Dialog from '../../components/Dialog.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import { Job } from '../../state/job.svelte';
  import { session } from '../../state/session.svelte';

  let { close }: { close: () => void } = $props();
  let name = $state(session.person);
  const job = new Job();

  async function submit() {
    if (await session.rename(name, job)) close();
  }
</script>

<Dialog title="Who is working here?" {close} {submit}>
  <label class="field"><span>Your name as a coder</span><input bind:value={name} required /></label>
  <p class="muted">
    Moot notes which items’ labels you have been shown, since a label that you give afterwards is no longer blind.
  </p>
  <ErrorNotice error={job.error} />
  {#snippet footer()}<button class="button primary">Save</button>{/snippet}
</Dialog>
