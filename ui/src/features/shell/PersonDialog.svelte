<script lang="ts">
  import JobDialog from '../../components/JobDialog.svelte';
  import Option from '../../components/Option.svelte';
  import { Job } from '../../state/job.svelte';
  import { Query } from '../../state/query.svelte';
  import { session } from '../../state/session.svelte';
  import { repairCoder } from '../coders/repair';

  let { close }: { close: () => void } = $props();
  let name = $state(session.person);
  let chosen = $state<'corrected' | 'other'>();
  const job = new Job();

  const coders = new Query(() => session.call('list_coders', null), { followsStudy: false });
  const own = $derived(coders.value?.find((coder) => session.isPerson(coder.name)));
  const asks = $derived(own && name.trim() !== session.person);

  async function submit() {
    if (own && asks && chosen === 'corrected' && !(await repairCoder(job, { repair: 'rename', coder: own.name, name })))
      return;
    if (await session.rename(name, job)) close();
  }
</script>

<JobDialog title="Who is working here?" verb="Save" disabled={coders.loading} {job} {close} {submit}>
  <label class="field"><span>Your name as a coder</span><input bind:value={name} required /></label>
  {#if own && asks}
    <p><bdi>{own.name}</bdi> has work in this study. Is this the same person?</p>
    <Option
      group="person"
      value="corrected"
      bind:chosen
      title="This corrects my name"
      text="The work of {own.name} moves to the new name."
    />
    <Option
      group="person"
      value="other"
      bind:chosen
      title="I am another person"
      text="{own.name} keeps their work, and yours is kept apart."
    />
  {:else}
    <p class="muted">
      Moot notes which items’ labels you have been shown, since a label that you give afterwards is no longer blind.
    </p>
  {/if}
</JobDialog>
