<script lang="ts">
  import HistoryIcon from '@lucide/svelte/icons/history';
  import type { ActionLine } from '../../api/types';
  import { ignoreSecondClick } from '../../clicks';
  import Empty from '../../components/Empty.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import Page from '../../components/Page.svelte';
  import { day, timeOfDay } from '../../format';
  import { PagedQuery } from '../../state/query.svelte';
  import { session } from '../../state/session.svelte';
  import HistoryTabs from './HistoryTabs.svelte';
  import { undo } from './undo';

  const PAGE = 50;

  async function load(_: null, before: number) {
    const lines = await session.call('history', { before: before || null, limit: PAGE + 1 });
    const rows = lines.slice(0, PAGE);
    return { rows, next: lines.length > PAGE ? (rows.at(-1)?.number ?? null) : null, total: null };
  }
  const lines = new PagedQuery<ActionLine, null>(() => null, load);
</script>

<Page title="History" lead="Every import, edit and removal, the latest first. An undo can itself be undone.">
  {#snippet actions()}<HistoryTabs />{/snippet}

  <Loaded query={lines} lines={8}>
    {#snippet children({ rows, next })}
      {#each new Set(rows.map(({ at }) => day(at))) as date (date)}
        <section class="stack">
          <h2 class="muted small">{date}</h2>
          <ol class="card">
            {#each rows.filter(({ at }) => day(at) === date) as { number, person, at, summary, sentences, undone_by, can_be_undone } (number)}
              <li class={{ undone: undone_by !== null }}>
                <span class="muted small number">{number}</span>
                <div>
                  <p class="prose">{summary}</p>
                  {#each sentences as line (line)}<p class="muted small">{line}</p>{/each}
                </div>
                <span class="muted small cut">
                  <bdi>{person}</bdi>{person && ', '}<time datetime={new Date(at).toISOString()}>{timeOfDay(at)}</time>
                </span>
                <span class="end">
                  {#if undone_by !== null}
                    <span class="tag">undone by {undone_by}</span>
                  {:else if can_be_undone}
                    <button
                      class="link"
                      aria-label="Undo action {number}: {summary}"
                      disabled={session.repair.running}
                      onclickcapture={ignoreSecondClick}
                      onclick={() => undo(number)}
                    >
                      Undo
                    </button>
                  {:else}
                    <span class="tag">final</span>
                  {/if}
                </span>
              </li>
            {/each}
          </ol>
        </section>
      {:else}
        <Empty
          icon={HistoryIcon}
          title="Nothing has happened yet"
          text="Imports, edits of the codebook and changes of settings are listed here, and each can be taken back."
        />
      {/each}
      {#if next !== null}<button class="button" onclick={lines.more}>Show earlier actions</button>{/if}
    {/snippet}
  </Loaded>
</Page>

<style>
  section {
    gap: 6px;
  }
  ol {
    padding-block: 0;
  }
  li {
    display: grid;
    grid-template-columns: 28px minmax(0, 1fr) fit-content(200px) 100px;
    align-items: baseline;
    gap: 12px;
    padding: 12px 0;
  }
  li + li {
    border-top: 1px solid var(--line);
  }
  .number {
    font-variant-numeric: tabular-nums;
  }
  .end {
    text-align: right;
  }
  .undone .prose {
    color: var(--muted);
    text-decoration: line-through;
  }
</style>
