<script lang="ts">
  import type { Message } from '../../api/types';
  import Dialog from '../../components/Dialog.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import { Query } from '../../state/query.svelte';
  import { session } from '../../state/session.svelte';

  let { member, answer, close }: { member: string; answer: number; close: () => void } = $props();
  const transcript = new Query(() => session.call('conversation', answer), { followsStudy: false });
</script>

{#snippet messages(all: Message[], replier: string)}
  <div class="stack">
    {#each all as { role, content }, index (index)}
      <div class={{ reply: role === 'assistant' }}>
        <h3 class="muted small">{role === 'assistant' ? replier : 'Moot'}</h3>
        <p>{content}</p>
      </div>
    {/each}
  </div>
{/snippet}

<Dialog title="The conversation with {member}" wide {close}>
  <Loaded query={transcript}>
    {#snippet children({ briefing, turns })}
      <details>
        <summary>The instructions and worked examples, which come before every item</summary>
        {@render messages(briefing, 'Example answer')}
      </details>
      {@render messages(turns, member)}
    {/snippet}
  </Loaded>
</Dialog>

<style>
  p {
    padding: 8px 12px;
    border-radius: var(--radius);
    background: var(--chrome);
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
  .reply {
    margin-left: 48px;
  }
  .reply p {
    background: var(--accent-soft);
  }
</style>
