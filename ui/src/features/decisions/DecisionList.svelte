<script lang="ts">
  import type { DecisionLine, Variable } from '../../api/types';
  import ValueChips from '../../components/ValueChips.svelte';
  import { STAGES } from '../../format';

  interface Props {
    variable: Variable;
    rows: DecisionLine[];
    selected: number | undefined;
    select: (item: number) => void;
  }
  let { variable, rows, selected, select }: Props = $props();
  let list = $state<HTMLElement>();

  function step(event: KeyboardEvent) {
    const by = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
    if (!by || (event.target as HTMLElement).closest('input, select, dialog')) return;
    event.preventDefault();
    const index = rows.findIndex(({ item }) => item === selected) + by;
    const next = rows[index];
    if (!next) return;
    select(next.item);
    list?.children[index]?.querySelector('button')?.focus();
  }
</script>

<svelte:window onkeydown={step} />

<ul bind:this={list} aria-label="Decisions">
  {#each rows as row (row.item)}
    <li>
      <button
        aria-current={row.item === selected}
        tabindex={row.item === selected ? 0 : -1}
        onclick={() => select(row.item)}
      >
        <span class="prose two-lines" dir="auto">{row.excerpt}</span>
        <span class="row wrap">
          {#if row.stage}<ValueChips {variable} value={row.value} />{/if}
          <span class="muted small grow cut">{row.stage ? STAGES[row.stage].name : row.id}</span>
          {#if row.flipped}<span class="tag">changed</span>{/if}
          {#if row.failed_votes}<span class="tag warn">failed vote</span>{/if}
          {#if row.differs}<span class="tag warn" title="Differs from the reference">differs</span>{/if}
        </span>
      </button>
    </li>
  {/each}
</ul>

<style>
  button {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 6px;
    width: 100%;
    padding: 10px 14px;
    border-bottom: 1px solid var(--line);
    border-left: 3px solid transparent;
    outline-offset: -2px;
  }
  button:hover {
    background: var(--hover);
  }
  button[aria-current='true'] {
    border-left-color: var(--accent);
    background: var(--chrome);
  }
  .prose {
    font-size: 14.5px;
    line-height: 1.4;
  }
  .row {
    gap: 4px 8px;
  }
</style>
