<script lang="ts">
  import type { CodebookRename, Variable } from '../../api/types';
  import JobDialog from '../../components/JobDialog.svelte';
  import { choices } from '../../categories';
  import { Job } from '../../state/job.svelte';
  import { session } from '../../state/session.svelte';

  let { variable, close }: { variable: Variable; close: () => void } = $props();
  let from = $state('');
  let into = $state('');
  const job = new Job();

  async function submit() {
    const merge: CodebookRename = { variable: variable.id, id: null, values: [[from, into]] };
    const wording = { title: `Merge “${from}” into “${into}”?`, verb: 'Merge' };
    if (await session.act(job, 'rename_in_codebook', merge, wording)) close();
  }
</script>

{#snippet options()}
  <option value="" disabled>Choose a category…</option>
  {#each choices(variable) as { value, name } (value)}<option {value}>{name}</option>{/each}
{/snippet}

<JobDialog title="Merge two categories of {variable.id}" verb="Merge" disabled={from === into} {job} {close} {submit}>
  <div class="equal-columns">
    <label class="field"><span>Merge</span><select required bind:value={from}>{@render options()}</select></label>
    <label class="field"><span>Into</span><select required bind:value={into}>{@render options()}</select></label>
  </div>
  <p class="muted">
    Every label and vote of the first then counts as the second, which gets both definitions. You can undo this.
  </p>
</JobDialog>
