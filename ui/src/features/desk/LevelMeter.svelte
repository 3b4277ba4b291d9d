<script lang="ts">
  const BARS = 12;
  const RANGE_DB = 54;

  let { peak }: { peak: number } = $props();

  const lit = $derived(Math.max(0, Math.round(BARS * (1 + (20 * Math.log10(peak)) / RANGE_DB))));
</script>

<div role="meter" aria-label="Microphone level" aria-valuemin={0} aria-valuemax={BARS} aria-valuenow={lit}>
  {#each { length: BARS }, index (index)}<span class={{ lit: index < lit }}></span>{/each}
</div>

<style>
  div {
    display: flex;
    gap: 2px;
  }
  span {
    width: 4px;
    height: 16px;
    border-radius: 2px;
    background: var(--line);
  }
  .lit {
    background: var(--accent);
  }
</style>
