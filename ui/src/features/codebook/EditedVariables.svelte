<script lang="ts">
  import type { Overview } from '../../api/types';
  import Notice from '../../components/Notice.svelte';
  import { ruleOnLabels } from './carryover';
  import { labellers } from './words';

  let { study, answered = false }: { study: Overview; answered?: boolean } = $props();
</script>

{#each study.edited as edited (edited.variable)}
  {const { variable, holds, set_aside } = $derived(edited)}
  {const ask = () => ruleOnLabels(edited, study.codebook)}
  {#if holds === null}
    <Notice>
      <div class="row">
        <p class="grow">
          <strong>{variable}</strong> was edited after {labellers(edited)} labelled by it. Do those labels still hold? Until
          you say, they are set aside{set_aside && ` (${set_aside})`}.
        </p>
        <button type="button" class="button" aria-label="Answer for {variable}" onclick={ask}>Answer…</button>
      </div>
    </Notice>
  {:else if answered}
    <p class="muted small">
      Labels of {variable} that {labellers(edited)} made under an earlier wording {holds
        ? 'still count'
        : 'are set aside'}.
      <button type="button" class="link" onclick={ask}>Change that</button>
    </p>
  {/if}
{/each}
