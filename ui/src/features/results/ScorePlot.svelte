<script lang="ts">
  import type { Variable, VariableReport } from '../../api/types';
  import { looks } from '../../categories';
  import { number, percent } from '../../format';
  import { session } from '../../state/session.svelte';

  const SOURCES: Record<string, string> = { jury: 'after deliberation', 'jury-r1': 'the vote alone' };

  let { report, variable }: { report: VariableReport; variable: Variable } = $props();

  const rows = $derived([
    ...report.coders.map((score) => ({
      ...score,
      name: score.coder,
      note: SOURCES[score.coder] ?? (score.member ? '' : 'not on the jury'),
    })),
    ...(report.commonest ? [report.commonest] : []).map((score) => ({
      ...score,
      name: `Always “${looks(variable, score.value)
        .map(({ name }) => name)
        .join(', ')}”`,
      note: 'the commonest',
      circular: false,
    })),
  ]);
  const at = (share: number) => `${100 * share}%`;
  const kappa = (value: number) => value.toFixed(2).replace('-0.00', '0.00');
</script>

<table>
  <thead>
    <tr>
      <th>Coder</th>
      <th class="axis"><div class="row" aria-hidden="true"><span>0</span><span>50%</span><span>100%</span></div></th>
      <th class="figure">Accuracy</th>
      <th class="figure">Kappa</th>
      <th class="figure">Items</th>
      <th class="figure">Failed</th>
    </tr>
  </thead>
  <tbody>
    {#each rows as row (row.name)}
      {const interval = $derived(row.accuracy_interval)}
      <tr class={{ headline: row.name === 'jury' }}>
        <td>
          {row.name} <span class="muted small">{row.note}</span>
          {#if row.circular}<span class="tag warn" title="It shares a model family with the reference">
              circular
            </span>{/if}
        </td>
        <td>
          {#if interval && row.accuracy !== null}
            {const words = $derived(`95% interval: ${percent(interval.low)} to ${percent(interval.high)}`)}
            <div class="track" role="img" aria-label={words} title={words}>
              <span class="floor" style:left={at(report.commonest?.accuracy ?? 0)}></span>
              <span class="whisker" style:left={at(interval.low)} style:width={at(interval.high - interval.low)}></span>
              <span class="dot" style:left={at(row.accuracy)}></span>
            </div>
          {:else}
            <span class="muted small">{row.undefined}</span>
          {/if}
        </td>
        <td class="figure">{row.accuracy === null ? '–' : percent(row.accuracy)}</td>
        <td class="figure" title={row.undefined}>{row.kappa === null ? 'undefined' : kappa(row.kappa)}</td>
        <td class="figure muted">{number(row.n)}</td>
        <td class="figure muted">
          {#if row.failed}
            <button class="link" onclick={() => session.showDecisions({ only: 'failed' }, report.id)}>
              {row.failed}
            </button>
          {:else}0{/if}
        </td>
      </tr>
    {/each}
  </tbody>
</table>

<style>
  td:first-child {
    overflow-wrap: anywhere;
  }
  td {
    height: 34px;
    padding: 0;
    border-top: 1px solid var(--line);
  }
  th {
    padding: 0 0 4px;
  }
  .axis {
    width: 38%;
  }
  .axis .row {
    justify-content: space-between;
  }
  .figure {
    width: 74px;
    text-align: right;
  }
  .headline {
    font-weight: 600;
    --plot: var(--accent);
  }
  .headline .small {
    font-weight: 400;
  }
  .track {
    position: relative;
    height: 33px;
    border-inline: 1px solid var(--line);
  }
  .track span {
    position: absolute;
    top: 50%;
    background: var(--plot, var(--muted));
    transform: translateY(-50%);
  }
  .track .floor {
    height: 100%;
    border-left: 1px dashed var(--line-strong);
    background: none;
  }
  .whisker {
    height: 2px;
  }
  .dot {
    width: 10px;
    height: 10px;
    margin-left: -5px;
    border-radius: 50%;
  }
</style>
