<script lang="ts">
  import type { Overview } from '../../api/types';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import { count } from '../../format';
  import { Job } from '../../state/job.svelte';
  import { session } from '../../state/session.svelte';
  import LabelsQuestion from './LabelsQuestion.svelte';

  let { study, answered = false }: { study: Overview; answered?: boolean } = $props();
  let reopened = $state<string>();
  const job = new Job();

  async function answer(variable: string, holds: boolean, renames: Record<string, string>) {
    await session.change(job, 'rule_on_labels', { variable, holds, renames });
    reopened = undefined;
  }
</script>

{#each study.edited as { variable: id, people, holds } (id)}
  {const who = $derived(people.length > 3 ? count(people.length, 'coder') : people.join(', '))}
  {const variable = $derived(study.codebook.variables.find((variable) => variable.id === id))}
  {#if variable && (holds === null || reopened === id)}
    <LabelsQuestion {variable} {who} answer={(holds, renames) => answer(id, holds, renames)} />
  {:else if answered}
    <p class="muted small">
      Labels of {id} that {who} made under an earlier wording {holds ? 'still count' : 'are outdated'}.
      <button type="button" class="link" onclick={() => (reopened = id)}>Change that</button>
    </p>
  {/if}
{/each}
<ErrorNotice error={job.error} />
