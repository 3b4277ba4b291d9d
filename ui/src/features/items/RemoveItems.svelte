<script lang="ts">
  import { untrack } from 'svelte';
  import type { ItemChoice } from '../../api/types';
  import JobDialog from '../../components/JobDialog.svelte';
  import Option from '../../components/Option.svelte';
  import { Job } from '../../state/job.svelte';
  import { session } from '../../state/session.svelte';
  import EraseDialog from '../history/EraseDialog.svelte';
  import ColumnSelect from './ColumnSelect.svelte';

  /** The id is that of the item which is chosen at first, or empty. */
  let { id, close }: { id: string; close: () => void } = $props();
  let column = $state('');
  let value = $state(untrack(() => id));
  let chosen = $state<'remove' | 'erase'>('remove');
  let erasing = $state(false);
  const job = new Job();

  const choice: ItemChoice = $derived(column ? { ids: [], having: [[column, value]] } : { ids: [value], having: [] });
  const named = $derived(column ? `the items whose ${column} is “${value}”` : `the item “${value}”`);

  async function submit() {
    if (chosen === 'erase') erasing = true;
    else if (await session.act(job, 'remove_items', choice, { title: `Remove ${named}?`, verb: 'Remove' })) close();
  }
</script>

<JobDialog title="Remove items" verb={chosen === 'erase' ? 'Erase…' : 'Remove…'} {job} {close} {submit}>
  <div class="equal-columns">
    <ColumnSelect
      label="Choose by"
      columns={session.overview?.columns ?? []}
      value={column}
      none="The item’s id"
      choose={(name) => ([column, value] = [name, name ? '' : id])}
    />
    <label class="field"><span>{column ? 'Value' : 'Id'}</span><input required spellcheck="false" bind:value /></label>
  </div>
  <Option
    group="removal"
    value="remove"
    bind:chosen
    title="Remove from the study"
    text="They and their labels leave the results and exports. You can undo this."
  />
  <Option
    group="removal"
    value="erase"
    bind:chosen
    title="Erase for good"
    text="For a participant who withdraws. The texts are deleted, with no way back."
  />
</JobDialog>

{#if erasing}
  <EraseDialog
    title="Erase {named} for good?"
    text="The texts are deleted from this study, with all that was made from them: labels, evidence, recordings and models’ answers."
    erasure={{ erase: 'items', ...choice }}
    erased={close}
    close={() => (erasing = false)}
  />
{/if}
