<script lang="ts">
  import type { JudgementView, Variable } from '../../api/types';
  import ValueChips from '../../components/ValueChips.svelte';
  import { sentence } from '../../format';
  import Probabilities from './Probabilities.svelte';

  let { variable, said }: { variable: Variable; said: JudgementView } = $props();
</script>

<div class="row wrap">
  <ValueChips {variable} value={said.value} />
  <Probabilities {variable} {said} />
  {#if said.is_stale}<span class="tag warn">earlier wording</span>{/if}
  {#if said.unsupported && said.evidence.kind === 'absent'}<span class="tag warn">no evidence</span>{/if}
</div>
{#if said.failure}
  <p class="muted small">{sentence(said.failure)}</p>
{:else if said.evidence.kind === 'not_in_text'}
  <p class="muted small">“{said.evidence.quote}” <span class="tag warn">not in the text</span></p>
{/if}

<style>
  .row {
    gap: 4px 8px;
  }
  p {
    margin-top: 4px;
    overflow-wrap: anywhere;
  }
</style>
