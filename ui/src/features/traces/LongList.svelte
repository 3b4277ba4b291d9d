<script lang="ts">
  import { flushSync, tick, untrack, type Snippet } from 'svelte';

  /** Rows are drawn this many pixels beyond the view. */
  const MARGIN = 300;
  const [LINE, PADDING] = [25, 18];

  interface Props {
    label: string;
    /** The rows' words and about how many characters fill a line, which give a row's height until it has been drawn. */
    texts: string[];
    lineLength: number;
    row: Snippet<[number]>;
    before?: Snippet;
    after?: Snippet;
  }
  let { label, texts, lineLength, row, before, after }: Props = $props();

  let scroller: HTMLElement;
  let list: HTMLElement;
  /** How far the view's top is below the first row's. */
  let top = $state(0);
  let height = $state(700);
  let measured = $state(0);

  const guess = (index: number) => PADDING + LINE * Math.ceil((texts[index]?.length ?? 0) / lineLength);

  const rows = $derived(texts.length);
  const heights = $derived(Float64Array.from({ length: rows }, (_, index) => untrack(() => guess(index))));
  const tops = $derived.by(() => {
    void measured;
    const sums = new Float64Array(rows + 1);
    heights.forEach((one, index) => (sums[index + 1] = (sums[index] ?? 0) + one));
    return sums;
  });
  const first = $derived(rowAt(top - MARGIN));
  const last = $derived(rowAt(top + height + MARGIN));
  const drawn = $derived(Array.from({ length: Math.min(rows, last - first + 1) }, (_, offset) => first + offset));

  function rowAt(place: number): number {
    let [low, high] = [0, rows - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((tops[middle] ?? 0) <= place) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  function follow() {
    [top, height] = [scroller.scrollTop - list.offsetTop, scroller.clientHeight];
  }

  /** WebKit does not anchor scrolling, so what is being read is held still when a row above it changes height. */
  function measure() {
    const anchor = rowAt(top);
    let [shift, changed] = [0, false];
    for (const element of list.querySelectorAll<HTMLElement>(':scope > li')) {
      const index = Number(element.dataset.row);
      const growth = element.getBoundingClientRect().height - (heights[index] ?? 0);
      if (Math.abs(growth) < 0.5) continue;
      [heights[index], changed] = [(heights[index] ?? 0) + growth, true];
      if (index < anchor) shift += growth;
    }
    if (!changed) return;
    flushSync(() => ([measured, top] = [measured + 1, top + shift]));
    if (shift) scroller.scrollTop += shift;
  }

  const observer = new ResizeObserver(() => (measure(), follow()));

  function watch(element: HTMLElement) {
    observer.observe(element);
    return () => observer.unobserve(element);
  }

  /** The first and the last row in view. */
  export const inView = (): [number, number] => [rowAt(top), rowAt(top + height)];

  export const turnPage = (by: number) => scroller.scrollBy(0, 0.85 * by * height);

  /** An index beyond the rows shows what stands before or after them. */
  export async function show(wanted: number) {
    const index = Math.max(0, Math.min(rows - 1, wanted));
    const far = index < first || index > last;
    if (far) {
      scroller.scrollTop = list.offsetTop + (tops[index] ?? 0) - height / 3;
      follow();
    }
    await tick();
    const element = list?.querySelector<HTMLElement>(`[data-row="${index}"]`);
    if (!element) return;
    measure();
    if (wanted !== index) scroller.scrollTop = wanted < 0 ? 0 : scroller.scrollHeight;
    else element.scrollIntoView({ block: element.offsetHeight > height - 96 ? 'start' : far ? 'center' : 'nearest' });
    follow();
  }
</script>

<div class="scroller" bind:this={scroller} onscroll={follow} {@attach watch}>
  {@render before?.()}
  <ol bind:this={list} aria-label={label} style:height="{tops[rows]}px" style:padding-top="{tops[first]}px">
    {#each drawn as index (index)}
      <li data-row={index} aria-posinset={index + 1} aria-setsize={rows} {@attach watch}>{@render row(index)}</li>
    {/each}
  </ol>
  {@render after?.()}
</div>

<style>
  .scroller {
    position: relative;
    flex: 1;
    min-width: 0;
    min-height: 0;
    overflow: hidden auto;
    overflow-anchor: none;
    scroll-padding-block: 32px 64px;
  }
  li {
    display: flow-root;
  }
</style>
