<script lang="ts">
  import UserPlus from '@lucide/svelte/icons/user-plus';
  import type { Overview } from '../../api/types';
  import Empty from '../../components/Empty.svelte';
  import Notes from '../../components/Notes.svelte';
  import Notice from '../../components/Notice.svelte';
  import ShareBar from '../../components/ShareBar.svelte';
  import Skeleton from '../../components/Skeleton.svelte';
  import { count, number } from '../../format';
  import { hosting } from '../../state/hosting.svelte';
  import { repeat } from '../../state/repeat';
  import { session } from '../../state/session.svelte';
  import AlphaTable from '../rooms/AlphaTable.svelte';
  import AssignDialog from './AssignDialog.svelte';
  import ExportPack from './ExportPack.svelte';
  import TeamAccess from './TeamAccess.svelte';

  const REFRESH_MS = 3000;

  let { study }: { study: Overview } = $props();
  let assigning = $state(false);
  let packing = $state<string>();

  const team = $derived(hosting.team);

  $effect(() => repeat(hosting.loadTeam, REFRESH_MS));
</script>

{#snippet importing()}
  <button class="button" onclick={() => (session.modal = 'import pack')}>Import a pack…</button>
{/snippet}

{#if !team}
  {#if !hosting.error}<Skeleton />{/if}
{:else if team.pack_coder}
  <Notice>
    This study was opened from {team.pack_coder}’s pack. The team is kept in the study that sent it.
    <button class="link" onclick={() => (session.modal = 'send labels')}>Send your labels back…</button>
  </Notice>
{:else}
  <Notes notes={team.notes} />
  {#if team.coders.length}
    <section class="card stack" aria-label="Coders">
      <header class="row">
        <div class="grow">
          <h2>Coders</h2>
          <p class="muted small">
            {count(team.items, 'item')} assigned, {number(team.shared_items)} of them to several coders. A coder labels in
            a browser, or offline with a pack.
          </p>
        </div>
        {@render importing()}
        <button class="button" onclick={() => (assigning = true)}>Assign items…</button>
      </header>
      <table>
        <tbody>
          {#each team.coders as { name, assigned, finished, joined, packed } (name)}
            <tr>
              <th scope="row">
                <bdi>{name}</bdi>
                {#if joined}<span class="tag accent">in a browser</span>{/if}
                {#if packed}<span class="tag">has a pack</span>{/if}
              </th>
              <td class="progress"><ShareBar part={finished} whole={assigned} /></td>
              <td class="muted">{assigned ? `${number(finished)} of ${number(assigned)}` : 'no items yet'}</td>
              <td>
                <button class="link" aria-label="Export a pack for {name}" onclick={() => (packing = name)}>
                  Export a pack…
                </button>
              </td>
            </tr>
          {/each}
        </tbody>
      </table>
    </section>
    {#if team.shared_items}
      <section class="card" aria-label="Agreement so far">
        <h2>Agreement so far</h2>
        <p class="muted small">
          Krippendorff’s alpha of the blind labels on shared items, with its 95% interval: 0 is chance, 1 is perfect,
          and the dashed 0.8 is reliable. If it stays low, hold a huddle.
        </p>
        <AlphaTable
          rows={team.agreement.map(([id, { alpha, items }]) => [`${id}, on ${count(items, 'item')}`, alpha])}
        />
      </section>
    {/if}
  {:else}
    <Empty
      icon={UserPlus}
      title="Nobody has an assignment"
      text="Share the items out among coders, with some overlap to measure their agreement. They label in a browser, or offline with a pack."
    >
      <button class="button primary" onclick={() => (assigning = true)}>Assign items…</button>
      {@render importing()}
    </Empty>
  {/if}
  {#if team.coders.length || team.room !== null}{#key team.room}<TeamAccess key={team.room} />{/key}{/if}

  {#if assigning}<AssignDialog {study} {team} close={() => (assigning = false)} />{/if}
  {#if packing}<ExportPack coder={packing} close={() => (packing = undefined)} />{/if}
{/if}

<style>
  th,
  td {
    padding: 9px 0 9px 18px;
    border-top: 1px solid var(--line);
  }
  th {
    padding-left: 0;
    color: inherit;
    font-size: inherit;
  }
  td {
    width: 1%;
    text-align: right;
    white-space: nowrap;
  }
  .progress {
    width: 30%;
  }
</style>
