<script lang="ts">
  import { untrack } from 'svelte';
  import type { Codebook } from '../../api/types';
  import EffectDialog from '../../components/EffectDialog.svelte';
  import { Query } from '../../state/query.svelte';
  import { AnswerForm } from './answer.svelte';
  import { carryover, type CarryoverQuestions } from './carryover';
  import CarryoverQuestion from './CarryoverQuestion.svelte';

  let { asked }: { asked: CarryoverQuestions } = $props();
  const { title, verb, questions, before, after, preview } = untrack(() => asked);

  const forms = questions.map((edited) => new AnswerForm(edited));
  const answers = $derived(forms.map(({ answer }) => answer));
  const effect = new Query(() => preview(answers), { followsStudy: false });
  // The notes only repeat the pairs of values that the form shows.
  const shown = $derived(effect.value && { ...effect.value, notes: [] });

  const find = (codebook: Codebook | undefined, id: string) => codebook?.variables.find((one) => one.id === id);
</script>

<EffectDialog
  {title}
  {verb}
  preview={shown}
  busy={effect.loading}
  error={effect.error}
  disabled={!forms.every(({ isComplete }) => isComplete)}
  confirm={() => carryover.answer(answers)}
  close={carryover.dismiss}
>
  {#each forms as form (form)}
    {const variable = find(after, form.edited.variable)}
    {#if variable}
      <CarryoverQuestion bind:form={() => form, () => {}} {variable} earlier={find(before, variable.id)} />
    {/if}
  {/each}
</EffectDialog>
