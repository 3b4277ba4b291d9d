<script lang="ts">
  import type { Figure } from '../../api/types';
  import { percent } from '../../format';

  const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM, LINE] = [920, 260, 44, 210, 12, 32, 22];

  interface Props {
    label: string;
    points: { name: string; cost: number; figure: Figure; isMode: boolean }[];
    amount: (cost: number) => string;
  }
  let { label, points, amount }: Props = $props();

  /** The axis has four round steps. */
  const most = $derived.by(() => {
    const step = Math.max(...points.map(({ cost }) => cost)) / 4 || 1;
    const power = 10 ** Math.floor(Math.log10(step));
    return 4 * power * ([1, 1.5, 2, 3, 4, 5, 6, 8].find((round) => round * power >= step) ?? 10);
  });
  const x = (cost: number) => LEFT + ((WIDTH - LEFT - RIGHT) * cost) / most;
  const y = (score: number) => TOP + (HEIGHT - TOP - BOTTOM) * (1 - score);

  const scored = $derived(
    points.flatMap((point) => (point.figure.value === null ? [] : [{ ...point, score: point.figure.value }])),
  );
</script>

{#snippet dot(cx: number, cy: number, index: number, mode: boolean)}
  <circle class={{ mode }} {cx} {cy} r="8" />
  <text class={['digit', { mode }]} x={cx} y={cy + 3.5} text-anchor="middle">{index + 1}</text>
{/snippet}

<svg viewBox="0 0 {WIDTH} {Math.max(HEIGHT, TOP + LINE * scored.length)}" role="img" aria-label={label}>
  {#each [0, 0.25, 0.5, 0.75, 1] as share (share)}
    <line class="grid" x1={LEFT} x2={x(most)} y1={y(share)} y2={y(share)} />
    <text x={LEFT - 8} y={y(share) + 4} text-anchor="end">{percent(share)}</text>
    <text x={x(share * most)} y={HEIGHT - 6} text-anchor="middle">{share ? amount(share * most) : 0}</text>
  {/each}
  {#each scored as { name, cost, score, figure: { interval }, isMode }, index (index)}
    {#if interval}<line class="whisker" x1={x(cost)} x2={x(cost)} y1={y(interval.low)} y2={y(interval.high)} />{/if}
    <g><title>{name}: {percent(score)}, {amount(cost)}</title>{@render dot(x(cost), y(score), index, isMode)}</g>
    {@render dot(x(most) + 36, TOP + LINE * index, index, isMode)}
    <text class="name" x={x(most) + 52} y={TOP + LINE * index + 4}>{name}</text>
  {/each}
</svg>

<style>
  svg {
    max-width: 1000px;
  }
  text {
    fill: var(--muted);
    font-size: 12px;
  }
  .name {
    fill: var(--ink);
  }
  .grid {
    stroke: var(--line);
  }
  .digit {
    fill: var(--accent);
    font-size: 10px;
    font-weight: 600;
  }
  .digit.mode {
    fill: var(--on-accent);
  }
  .whisker,
  circle {
    fill: var(--card);
    stroke: var(--accent);
    stroke-width: 1.5;
  }
  .whisker {
    opacity: 0.4;
  }
  circle.mode {
    fill: var(--accent);
  }
</style>
