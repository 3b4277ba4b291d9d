<script lang="ts">
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import CircleCheck from '@lucide/svelte/icons/circle-check';
  import Info from '@lucide/svelte/icons/info';
  import type { Snippet } from 'svelte';

  let { tone = 'note', children }: { tone?: 'note' | 'good' | 'bad'; children: Snippet } = $props();
  const Icon = $derived({ note: Info, good: CircleCheck, bad: CircleAlert }[tone]);
</script>

<div class="notice {tone}" role={tone === 'bad' ? 'alert' : 'status'}>
  <Icon size={17} />
  <div class="grow">{@render children()}</div>
</div>

<style>
  .notice {
    display: flex;
    gap: 10px;
    padding: 10px 14px;
    border-radius: var(--radius);
    background: var(--warn-soft);
    overflow-wrap: anywhere;
    --icon: var(--warn);
  }
  .notice > :global(svg) {
    margin-top: 2px;
    color: var(--icon);
  }
  .good {
    background: var(--accent-soft);
    --icon: var(--accent);
  }
  .bad {
    background: var(--bad-soft);
    --icon: var(--bad);
  }
</style>
