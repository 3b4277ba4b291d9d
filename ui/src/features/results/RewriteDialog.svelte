<script lang="ts">
  import { untrack } from 'svelte';
  import type { Variable } from '../../api/types';
  import JobDialog from '../../components/JobDialog.svelte';
  import { Job } from '../../state/job.svelte';
  import { NO_FILTER, session } from '../../state/session.svelte';
  import { saveCodebook } from '../codebook/carryover';
  import { canBeAsked } from '../jury/imported';

  let { variable, values, close }: { variable: Variable; values: string[]; close: () => void } = $props();

  const [before, id] = untrack(() => [session.overview?.codebook ?? { variables: [] }, variable.id] as const);
  let after = $state(structuredClone(before));
  const job = new Job();

  const edited = $derived(after.variables.find((one) => one.id === id));
  const categories = $derived(edited?.categories?.filter(({ value }) => values.includes(value)) ?? []);
  const canRun = $derived(!!session.overview && canBeAsked(session.overview));

  async function submit() {
    // Saving redraws the report and may destroy this dialog, so its values are read first.
    const [run, dismiss] = [canRun, close];
    const answers = await saveCodebook(job, before, $state.snapshot(after));
    if (!answers) return;
    dismiss();
    [session.screen, session.filter] = ['results', NO_FILTER];
    if (run && !answers.some(({ variable, votes }) => variable === id && votes)) await session.runJury();
  }
</script>

<JobDialog
  verb={canRun ? 'Save and run again' : 'Save'}
  disabled={JSON.stringify(after) === JSON.stringify(before)}
  {job}
  title="Rewrite {categories.length ? values.join(' and ') : 'the question'}"
  {close}
  {submit}
>
  {#each categories as category (category.value)}
    <label class="field">
      <span>{category.label || category.value}</span>
      <textarea rows="3" bind:value={category.definition} placeholder="When does it apply, and when not?"></textarea>
    </label>
  {:else}
    {#if edited}<label class="field">
        <span>Question</span><textarea rows="3" bind:value={edited.question}></textarea>
      </label>{/if}
  {/each}
  <p class="muted small">
    Say where the line runs.
    {#if canRun}
      Only this variable is asked again, and Results then shows old and new side by side.
    {:else}
      The jury has no model that Moot can ask, so no run follows.
    {/if}
  </p>
</JobDialog>
