<script lang="ts">
  import Users from '@lucide/svelte/icons/users';
  import type { CoderLine } from '../../api/types';
  import Empty from '../../components/Empty.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import Page from '../../components/Page.svelte';
  import { number } from '../../format';
  import { Query } from '../../state/query.svelte';
  import { session } from '../../state/session.svelte';
  import HistoryTabs from '../history/HistoryTabs.svelte';
  import CoderDialog from './CoderDialog.svelte';

  let changing = $state.raw<CoderLine>();
  const coders = new Query(() => session.call('list_coders', null));
</script>

<Page title="Coders" lead="The people and models who have work in this study.">
  {#snippet actions()}<HistoryTabs />{/snippet}

  <Loaded query={coders} lines={5}>
    {#snippet children(all)}
      {#if all.length}
        <div class="card">
          <table>
            <thead>
              <tr>
                <th>Name</th><th>Kind</th><th>Work</th><th class="end">Labels</th>
                <th><span class="unseen">Change</span></th>
              </tr>
            </thead>
            <tbody>
              {#each all as coder (coder)}
                {const { name, kind, origin, labels, work } = $derived(coder)}
                <tr>
                  <th scope="row">
                    <bdi>{name}</bdi>
                    {#if session.isPerson(name)}<span class="tag accent">you</span>{/if}
                  </th>
                  <td>{kind ? (kind === 'human' ? 'Person' : 'Model') : ''}</td>
                  <td class="muted">{origin ? (origin === 'imported' ? 'Imported' : 'Made in Moot') : work}</td>
                  <td class="end">{kind ? number(labels) : ''}</td>
                  <td class="end">
                    <button class="link" aria-label="Change {name}" onclick={() => (changing = coder)}>Change…</button>
                  </td>
                </tr>
              {/each}
            </tbody>
          </table>
        </div>
      {:else}
        <Empty icon={Users} title="Nobody has labelled yet" text="People and models are listed here once they have." />
      {/if}
    {/snippet}
  </Loaded>
</Page>

{#if changing}<CoderDialog coder={changing} all={coders.value ?? []} close={() => (changing = undefined)} />{/if}

<style>
  .card {
    padding-block: 4px;
  }
  table {
    width: 100%;
  }
  th,
  td {
    padding: 11px 0;
  }
  tbody tr {
    border-top: 1px solid var(--line);
  }
  tbody th {
    width: 40%;
    padding-right: 16px;
    color: inherit;
    font-size: inherit;
    overflow-wrap: anywhere;
  }
  .end {
    text-align: right;
  }
</style>
