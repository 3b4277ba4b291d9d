<script lang="ts">
  import type { PrivacyChange } from '../../api/types';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import { Job } from '../../state/job.svelte';
  import { Query } from '../../state/query.svelte';
  import { session } from '../../state/session.svelte';

  let { changed }: { changed: () => void } = $props();
  const privacy = new Query(() => session.call('privacy', null), { followsStudy: false });
  const job = new Job();

  async function change(change: PrivacyChange) {
    await job.run('privacy', change);
    privacy.reload();
    changed();
  }
</script>

<section class="card stack">
  <h2>Where texts may go</h2>
  <Loaded query={privacy}>
    {#snippet children({ local_only, enforced_by, allowed_hosts, unconfirmed })}
      <label class="row">
        <input
          type="checkbox"
          checked={local_only}
          disabled={!!enforced_by}
          onchange={() => change({ local_only: !local_only })}
        />
        Local only: never use a server on another machine
      </label>
      {#if enforced_by}<p class="muted small">Set for this machine in {enforced_by}.</p>{/if}
      {#each allowed_hosts as host (host)}
        <p class="row">
          <span class="grow cut">{host} is confirmed</span>
          <button class="link" onclick={() => change({ forget: host })}>Withdraw</button>
        </p>
      {/each}
      {#if unconfirmed && !local_only}
        <button class="button" onclick={() => change({ allow: unconfirmed })}>
          Allow my texts to be sent to {unconfirmed}
        </button>
      {/if}
      <p class="muted small">Cloud models are always refused. Another machine is used only once you confirm it here.</p>
    {/snippet}
  </Loaded>
  <ErrorNotice error={job.error} />
</section>
