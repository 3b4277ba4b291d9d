<script lang="ts">
  import JobDialog from '../../components/JobDialog.svelte';
  import { Job } from '../../state/job.svelte';
  import { session } from '../../state/session.svelte';

  let { close }: { close: () => void } = $props();
  const sample = $state({ size: 200, seed: 1, stratify: null as string | null, ...session.overview?.settings.sample });
  const job = new Job();

  async function submit() {
    const wording = { title: 'Change the sample?', verb: 'Draw the sample' };
    if (await session.changeSettings(job, (settings) => (settings.sample = $state.snapshot(sample)), wording)) close();
  }
</script>

<JobDialog title="The sample" verb="Draw the sample" {job} {close} {submit}>
  <p class="muted">
    The jury labels a random sample. Enlarging it keeps every item already drawn; another seed draws other items. The
    other items can be labelled afterwards, under Jury. Items imported after labelling began are drawn on top of this
    size, at the same rate.
  </p>
  <div class="row">
    <label class="field grow"><span>Size</span><input type="number" min="1" bind:value={sample.size} required /></label>
    <label class="field grow"><span>Seed</span><input type="number" min="0" bind:value={sample.seed} required /></label>
    <label class="field grow">
      <span>Stratify by</span>
      <select bind:value={sample.stratify}>
        <option value={null}>Nothing</option>
        {#each session.overview?.columns ?? [] as column (column)}<option>{column}</option>{/each}
      </select>
    </label>
  </div>
</JobDialog>
