<script lang="ts">
  import { untrack } from 'svelte';
  import type { CoderLine, CoderRepair } from '../../api/types';
  import JobDialog from '../../components/JobDialog.svelte';
  import Option from '../../components/Option.svelte';
  import { Job } from '../../state/job.svelte';
  import EraseDialog from '../history/EraseDialog.svelte';
  import { repairCoder, VERBS } from './repair';

  let { coder, all, close }: { coder: CoderLine; all: CoderLine[]; close: () => void } = $props();

  const isRunByMoot = ({ kind, origin }: CoderLine) => kind === 'model' && origin === 'moot';

  let chosen = $state<CoderRepair['repair'] | 'erase'>(untrack(() => (isRunByMoot(coder) ? 'remove' : 'rename')));
  let name = $state(untrack(() => coder.name));
  let into = $state('');
  let erasing = $state(false);
  const job = new Job();

  const others = $derived(all.filter((other) => other.name !== coder.name && !isRunByMoot(other)));
  const isPerson = $derived(coder.kind === 'human');

  async function submit() {
    if (chosen === 'erase') return void (erasing = true);
    const details = { rename: { name }, kind: { kind: isPerson ? 'model' : 'human' }, merge: { into }, remove: {} };
    if (await repairCoder(job, { repair: chosen, coder: coder.name, ...details[chosen] } as CoderRepair)) close();
  }
</script>

<JobDialog title="Change {coder.name}" verb={chosen === 'erase' ? 'Erase…' : VERBS[chosen]} {job} {close} {submit}>
  {#if !isRunByMoot(coder)}
    <Option group="repair" value="rename" bind:chosen title="Correct the name" text="All of their work follows it." />
    {#if chosen === 'rename'}<input class="detail" aria-label="New name" required bind:value={name} />{/if}
    {#if others.length}
      <Option
        group="repair"
        value="merge"
        bind:chosen
        title="Merge into another coder"
        text="For one coder under two names. Where both labelled an item, the other’s label stands."
      />
      {#if chosen === 'merge'}
        <select class="detail" aria-label="Merge into" required bind:value={into}>
          <option value="" disabled>Choose a coder…</option>
          {#each others as other (other)}<option value={other.name}>{other.name}</option>{/each}
        </select>
      {/if}
    {/if}
  {/if}
  {#if coder.origin === 'imported'}
    <Option
      group="repair"
      value="kind"
      bind:chosen
      title={isPerson ? 'Count as a model' : 'Count as a person'}
      text="People’s labels can be the reference, and models can sit on the jury."
    />
  {/if}
  <Option
    group="repair"
    value="remove"
    bind:chosen
    title="Remove from the study"
    text="Their work leaves the results and the exports. You can undo this."
  />
  <Option
    group="repair"
    value="erase"
    bind:chosen
    title="Erase for good"
    text="For someone who withdraws. Their work and their name are deleted, with no way back."
  />
</JobDialog>

{#if erasing}
  <EraseDialog
    title="Erase {coder.name} for good?"
    text="All that they made is deleted from this study: labels, notes, recordings and their name, in History too."
    erasure={{ erase: 'coder', coder: coder.name }}
    erased={close}
    close={() => (erasing = false)}
  />
{/if}

<style>
  .detail {
    margin: -6px 0 0 28px;
  }
</style>
