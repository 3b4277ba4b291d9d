<script lang="ts">
  import type { RepeatPolicy } from '../../api/types';
  import JobDialog from '../../components/JobDialog.svelte';
  import FileField from '../../components/FileField.svelte';
  import { count } from '../../format';
  import { Job } from '../../state/job.svelte';
  import { session } from '../../state/session.svelte';

  let { close }: { close: () => void } = $props();
  let coder = $state('');
  let repeats = $state<RepeatPolicy | null>(null);
  let fileOptions = $state.raw({ encoding: null });
  const job = new Job();

  async function submit() {
    const file = { path: session.file.trim(), ...fileOptions };
    const request = { file, coder: coder.trim() || null, repeats };
    const done = await (repeats === 'last'
      ? session.act(job, 'import_traces', request, { title: 'Take the new ratings?', verb: 'Import' })
      : job.run('import_traces', request, session.dir).finally(session.refresh));
    if (!done) return;
    return [
      `Imported ${count(done.added, 'trace')}, with ${count(done.steps, 'step')}.`,
      done.unchanged && `The study already had ${count(done.unchanged, 'trace')}.`,
      done.labelled && `Stored step labels by ${done.coders.join(', ')} for ${count(done.labelled, 'trace')}.`,
      ...done.notes,
    ];
  }
</script>

<JobDialog title="Import traces" verb="Import" {job} close={() => (job.stop(), close())} {submit}>
  <FileField bind:path={session.file} bind:fileOptions placeholder="Type a path, or drop a file here" />
  <p class="muted small">
    JSON or JSON Lines, with a problem and its steps in each record. ProcessBench, BIG-Bench-Mistake and DeltaBench are
    read as they are.
  </p>
  <label class="field">
    <span>Who rated its steps, if anyone did</span><input bind:value={coder} placeholder="gold" />
  </label>
  <label class="field">
    <span>Where they have rated a trace differently before</span>
    <select bind:value={repeats}>
      <option value={null}>Stop and tell me</option>
      <option value="first">Keep the earlier ratings</option>
      <option value="last">Take the new ratings</option>
    </select>
  </label>
</JobDialog>
