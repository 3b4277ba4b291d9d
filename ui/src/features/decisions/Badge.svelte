<script lang="ts">
  let { sign, tint, title }: { sign: string; tint: string; title?: string } = $props();
</script>

<span class="badge tinted" style={tint} {title} role="img" aria-label={title ?? sign}>{sign}</span>

<style>
  .badge {
    display: inline-block;
    flex: none;
    min-width: 18px;
    margin-inline: 1px;
    padding: 0 4px;
    border-radius: 9px;
    background: var(--tint-text);
    color: var(--card);
    font: 600 11px/18px var(--sans);
    text-align: center;
    user-select: none;
    vertical-align: 2px;
  }
</style>
