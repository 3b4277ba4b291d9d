<script lang="ts" module>
  let katex = $state.raw<typeof import('./katex')>();
</script>

<script lang="ts">
  let { formula, source, display }: { formula: string; source: string; display: boolean } = $props();

  function draw(element: HTMLElement) {
    if (!katex) void import('./katex').then((loaded) => (katex = loaded));
    if (!katex?.typeset(formula, element, display)) element.textContent = source;
  }
</script>

<span class={{ display }} dir="ltr" {@attach draw}></span>

<style>
  span :global(.katex) {
    font-size: 1.08em;
    white-space: normal;
  }
  .display {
    display: block;
    padding-block: 6px;
    overflow: auto hidden;
  }
  .display :global(.katex-display) {
    margin: 0;
  }
</style>
