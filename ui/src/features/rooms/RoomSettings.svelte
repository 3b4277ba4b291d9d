<script lang="ts">
  import type { Settings } from '../../api/types';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import { Job } from '../../state/job.svelte';
  import { session } from '../../state/session.svelte';

  interface Rules {
    persist_votes?: boolean;
    who_can_create?: 'any' | 'host';
  }

  let { settings }: { settings: Settings } = $props();
  const job = new Job();

  const rulesOf = ({ rooms }: Settings) => (rooms ?? {}) as Rules;
  const rules = $derived(rulesOf(settings));

  const save = (change: Rules) =>
    session.changeSettings(job, (settings) => (settings.rooms = { ...rulesOf(settings), ...change }));
</script>

<div class="stack">
  <label class="row">
    <input
      type="checkbox"
      checked={rules.persist_votes ?? true}
      onchange={({ currentTarget }) => save({ persist_votes: currentTarget.checked })}
    />
    <span>
      Keep votes as labels of the study
      <span class="muted small">in rooms opened from now on. A change never overwrites the blind vote.</span>
    </span>
  </label>
  <label class="row">
    <input
      type="checkbox"
      checked={rules.who_can_create !== 'host'}
      onchange={({ currentTarget }) => save({ who_can_create: currentTarget.checked ? 'any' : 'host' })}
    />
    <span>Members may open rooms <span class="muted small">on items that they have already seen.</span></span>
  </label>
  <ErrorNotice error={job.error} />
</div>

<style>
  div {
    gap: 6px;
  }
</style>
