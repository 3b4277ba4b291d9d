<script lang="ts">
  import { call } from '../../api/client';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import { duration } from '../../format';
  import { Job } from '../../state/job.svelte';
  import { Query } from '../../state/query.svelte';

  let { dir, restored }: { dir: string; restored: () => void } = $props();
  const job = new Job();
  const snapshots = new Query(() => call('list_snapshots', null, { study: dir }), { followsStudy: false });

  async function restore(number: number) {
    if (await job.run('restore_snapshot', number, dir)) restored();
  }
</script>

<Loaded query={snapshots}>
  {#snippet children(lines)}
    <div class="row">
      {#each lines as { number, seconds_ago: age } (number)}
        <button type="button" class="button" disabled={job.running} onclick={() => restore(number)}>
          Restore from {duration(age)} ago
        </button>
      {/each}
    </div>
  {/snippet}
</Loaded>
<ErrorNotice error={job.error} />

<style>
  .row {
    flex-wrap: wrap;
  }
</style>
