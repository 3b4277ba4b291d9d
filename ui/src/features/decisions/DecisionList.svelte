<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { DecisionLine, Variable } from '../../api/types';
  import ListAndDetail from '../../components/ListAndDetail.svelte';
  import ValueChips from '../../components/ValueChips.svelte';
  import { STAGES } from '../../format';

  interface Props {
    variable: Variable;
    rows: DecisionLine[];
    selected: number | undefined;
    select: (item: number) => void;
    tally: string;
    more: (() => void) | undefined;
    children: Snippet;
  }
  let { variable, rows, selected, select, tally, more, children }: Props = $props();

  function step(event: KeyboardEvent) {
    const by = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
    if (!by || (event.target as HTMLElement).closest('input, select, dialog')) return;
    event.preventDefault();
    const next = rows[rows.findIndex(({ item }) => item === selected) + by];
    if (next) select(next.item);
  }
</script>

<svelte:window onkeydown={step} />

<ListAndDetail
  label="Decisions"
  {rows}
  key={({ item }) => item}
  {selected}
  {select}
  {more}
  tally={[tally, '↑ ↓ to move']}
>
  {#snippet line(row)}
    <span class="prose two-lines" dir="auto">{row.excerpt}</span>
    <span class="row wrap">
      {#if row.stage}<ValueChips {variable} value={row.value} />{/if}
      <span class="muted small grow cut">{row.stage ? STAGES[row.stage].name : row.id}</span>
      {#if row.flipped}<span class="tag">changed</span>{/if}
      {#if row.failed_votes}<span class="tag warn">failed vote</span>{/if}
      {#if row.differs}<span class="tag warn" title="Differs from the reference">differs</span>{/if}
    </span>
  {/snippet}
  {@render children()}
</ListAndDetail>
