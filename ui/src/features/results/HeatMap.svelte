<script lang="ts">
  import type { Value, Variable, VariableReport } from '../../api/types';
  import { choices } from '../../categories';
  import ValueChips from '../../components/ValueChips.svelte';
  import { count } from '../../format';
  import { session } from '../../state/session.svelte';

  const MOST_CATEGORIES = 12;

  let { report, variable }: { report: VariableReport; variable: Variable } = $props();

  const items = (reference: Value, jury: Value) =>
    report.confusions.find((cell) => cell.reference === reference && cell.jury === jury)?.items ?? 0;
  const used = $derived(
    choices(variable).filter(({ value }) =>
      report.confusions.some((cell) => cell.reference === value || cell.jury === value),
    ),
  );
  const largest = $derived(Math.max(...report.confusions.map((cell) => cell.items)));
  const worst = $derived(
    report.confusions.filter((cell) => cell.reference !== cell.jury).sort((a, b) => b.items - a.items),
  );

  const open = (reference_value: Value, value: Value) => session.showDecisions({ reference_value, value }, report.id);
</script>

{#if used.length > MOST_CATEGORIES}
  {#each worst.slice(0, 8) as { reference, jury, items }, index (index)}
    <button class="row wrap" onclick={() => open(reference, jury)}>
      <ValueChips {variable} value={reference} /> taken for <ValueChips {variable} value={jury} />
      <span class="link">{count(items, 'item')}</span>
    </button>
  {/each}
{:else}
  <div class="scroll">
    <table>
      <thead>
        <tr>
          <td class="muted small">Jury →</td>
          {#each used as { value, name } (value)}<th scope="col" class="cut" title={name}>{name}</th>{/each}
        </tr>
      </thead>
      <tbody>
        {#each used as row (row.value)}
          <tr>
            <th scope="row" class="cut"><ValueChips {variable} value={row.value} /></th>
            {#each used as column (column.value)}
              {const cell = $derived(items(row.value, column.value))}
              <td>
                {#if cell}
                  <button
                    class="cell"
                    style:--heat="{12 + (38 * cell) / largest}%"
                    style:--colour="var({row === column ? '--accent' : '--bad'})"
                    aria-label="{count(cell, 'item')}: {row.name} by the reference, {column.name} by the jury"
                    onclick={() => open(row.value, column.value)}
                  >
                    {cell}
                  </button>
                {:else}<span class="cell muted">·</span>{/if}
              </td>
            {/each}
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
{/if}
<p class="muted small">
  The reference’s label is on the left. Two categories that are often confused point to definitions to rewrite.
</p>

<style>
  .scroll {
    overflow-x: auto;
  }
  table {
    width: 100%;
    table-layout: fixed;
  }
  thead td {
    width: 124px;
  }
  thead th {
    text-align: center;
  }
  td {
    padding: 1.5px;
  }
  .cell {
    display: block;
    width: 100%;
    border-radius: 5px;
    line-height: 32px;
    text-align: center;
  }
  button.cell {
    background: color-mix(in srgb, var(--colour) var(--heat), var(--card));
    font-weight: 500;
  }
  button.cell:hover {
    outline: 1.5px solid var(--colour);
  }
</style>
