<script lang="ts">
  let { part, whole }: { part: number; whole: number } = $props();
</script>

<span class="bar" aria-hidden="true"><span style:width="{(100 * part) / (whole || 1)}%"></span></span>

<style>
  .bar {
    display: block;
    width: var(--bar-width, 100%);
    height: var(--bar-height, 6px);
    overflow: hidden;
    border-radius: 99px;
    background: var(--line);
  }
  .bar span {
    display: block;
    height: 100%;
    background: var(--tint, var(--accent));
  }
</style>
