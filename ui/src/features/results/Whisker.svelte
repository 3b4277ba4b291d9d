<script lang="ts">
  import type { Interval } from '../../api/types';

  let { value, interval, mark }: { value: number; interval: Interval | null; mark: number | null } = $props();

  const at = (share: number) => `${100 * Math.min(1, Math.max(0, share))}%`;
</script>

<span class="track" aria-hidden="true">
  {#if mark !== null}<span class="mark" style:left={at(mark)}></span>{/if}
  {#if interval}<span class="whisker" style:left={at(interval.low)} style:right={at(1 - interval.high)}></span>{/if}
  <span class="dot" style:left={at(value)}></span>
</span>

<style>
  .track {
    position: relative;
    display: block;
    height: var(--track-height, 40px);
    border-inline: 1px solid var(--line);
  }
  .track span {
    position: absolute;
    top: 50%;
    transform: translateY(-50%);
  }
  .mark {
    height: 100%;
    border-left: 1px dashed var(--line-strong);
  }
  .whisker {
    height: 2px;
    background: var(--accent);
  }
  .dot {
    width: 10px;
    height: 10px;
    margin-left: -5px;
    border-radius: 50%;
    background: var(--accent);
  }
</style>
