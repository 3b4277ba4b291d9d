<script lang="ts">
  import type { Overview } from '../../api/types';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Notice from '../../components/Notice.svelte';
  import { count } from '../../format';
  import { Job } from '../../state/job.svelte';
  import { session } from '../../state/session.svelte';

  let { study, answered = false }: { study: Overview; answered?: boolean } = $props();
  const job = new Job();

  const rule = (variable: string, holds: boolean) => session.change(job, 'rule_on_labels', { variable, holds });
</script>

{#each study.edited as { variable, people, holds } (variable)}
  {const who = $derived(people.length > 3 ? count(people.length, 'coder') : people.join(', '))}
  {#if holds === null}
    <Notice>
      <div class="row">
        <p class="grow">
          <strong>{variable}</strong> was edited after {who} labelled by it. Do those labels still hold? Until you say, they
          are set aside.
        </p>
        <button type="button" class="button" onclick={() => rule(variable, true)}>They still hold</button>
        <button type="button" class="button" onclick={() => rule(variable, false)}>They are outdated</button>
      </div>
    </Notice>
  {:else if answered}
    <p class="muted small">
      Labels of {variable} that {who} made under an earlier wording {holds ? 'still count' : 'are outdated'}.
      <button type="button" class="link" onclick={() => rule(variable, !holds)}>
        {holds ? 'Set them aside' : 'Let them count'}
      </button>
    </p>
  {/if}
{/each}
<ErrorNotice error={job.error} />
