<script lang="ts">
  const WIDTHS = [60, 85, 40];

  let { lines = WIDTHS.length }: { lines?: number } = $props();
</script>

<div class="stack" role="status" aria-label="Loading">
  {#each WIDTHS.slice(0, lines) as width (width)}<span style:width="{width}%"></span>{/each}
</div>

<style>
  span {
    height: 14px;
    border-radius: 7px;
    background: var(--hover);
  }
</style>
