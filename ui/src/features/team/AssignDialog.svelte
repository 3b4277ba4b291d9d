<script lang="ts">
  import { untrack } from 'svelte';
  import type { Overview, Team } from '../../api/types';
  import JobDialog from '../../components/JobDialog.svelte';
  import { count } from '../../format';
  import { hosting } from '../../state/hosting.svelte';
  import { Job } from '../../state/job.svelte';
  import { session } from '../../state/session.svelte';

  let { study, team, close }: { study: Overview; team: Team; close: () => void } = $props();
  let names = $state(untrack(() => team.coders.map(({ name }) => name).join('\n')));
  let corpus = $state(untrack(() => team.items > study.sample));
  let wanted = $state(2);
  let shared = $state(untrack(() => (team.items ? Math.floor((100 * team.shared_items) / team.items) : 20)));
  const job = new Job();

  const coders = $derived(names.split('\n').flatMap((name) => name.trim() || []));
  const overlap = $derived(Math.min(wanted, coders.length));
  const items = $derived(corpus ? study.items : study.sample);
  const each = $derived(Math.ceil((items + Math.ceil((items * shared) / 100) * (overlap - 1)) / coders.length));

  async function submit() {
    if (!(await session.change(job, 'assign', { coders, corpus, overlap, shared }))) return;
    await hosting.loadTeam();
    close();
  }
</script>

<JobDialog title="Assign items" verb="Assign" {job} {close} {submit}>
  <label class="field">
    <span>Coders’ names, one on each line</span><textarea rows="4" required bind:value={names} spellcheck="false"
    ></textarea>
  </label>
  <label class="field">
    <span>Items</span>
    <select bind:value={corpus}>
      <option value={false}>The sample ({count(study.sample, 'item')})</option>
      <option value={true}>The whole corpus ({count(study.items, 'item')})</option>
    </select>
  </label>
  <div class="fields">
    <label class="field">
      <span>Percent of items that are shared</span><input
        type="number"
        min="0"
        max="100"
        required
        bind:value={shared}
      />
    </label>
    <label class="field">
      <span>Coders for each shared item</span><input type="number" min="1" max="100" required bind:value={wanted} />
    </label>
  </div>
  <p class="muted">
    {#if each > 0 && coders.length}<strong>
        That is {count(coders.length, 'coder')}, with about {count(each, 'item')} each.
      </strong>{/if}
    Agreement is measured on the shared items. When you assign again, everyone keeps what they have labelled or taken away
    in a pack.
  </p>
</JobDialog>

<style>
  strong {
    color: var(--ink);
  }
</style>
