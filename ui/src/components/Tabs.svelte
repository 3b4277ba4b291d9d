<script lang="ts" generics="T">
  let {
    label,
    options,
    value = $bindable(),
  }: { label: string; options: (readonly [T, string])[]; value: T } = $props();
</script>

<div class="row tabs" role="group" aria-label={label}>
  {#each options as [option, name] (option)}
    <button class="cut" aria-pressed={option === value} onclick={() => (value = option)}>{name}</button>
  {/each}
</div>

<style>
  .tabs {
    gap: 2px;
    padding: 3px;
    border-radius: 10px;
    background: var(--line);
  }
  button {
    max-width: 130px;
    padding: 4px 12px;
    border-radius: 7px;
    color: var(--muted);
    font-weight: 500;
  }
  @media (pointer: coarse) {
    button {
      min-height: 38px;
    }
  }
  [aria-pressed='true'] {
    background: var(--card);
    color: var(--ink);
  }
</style>
