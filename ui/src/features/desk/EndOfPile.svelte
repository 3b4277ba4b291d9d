<script lang="ts">
  import CircleCheck from '@lucide/svelte/icons/circle-check';
  import Inbox from '@lucide/svelte/icons/inbox';
  import type { DeskView } from '../../api/types';
  import Empty from '../../components/Empty.svelte';
  import { count } from '../../format';
  import { hosting } from '../../state/hosting.svelte';
  import { session } from '../../state/session.svelte';
  import { desk } from './desk.svelte';

  let { view }: { view: DeskView } = $props();

  const isAssigned = $derived(!session.isOwner || !!hosting.team?.pack_coder);
  const left = $derived(view.total - view.finished);
</script>

<div class="card grow">
  {#if !view.total && desk.reviewing}
    <Empty
      icon={CircleCheck}
      title="There is nothing to review"
      text="Every decision has a majority, and none is drawn for the audit."
    />
  {:else if !view.total}
    <Empty icon={Inbox} title="No item is {view.pile}" text="Items that you flag or skip are gathered here.">
      <button class="button primary" onclick={() => desk.open(isAssigned ? 'assigned' : 'sample')}>
        Label {isAssigned ? 'your items' : 'the sample'}
      </button>
    </Empty>
  {:else}
    <Empty
      icon={left ? Inbox : CircleCheck}
      title={left
        ? `That was the last, with ${count(left, 'item')} passed over`
        : `All of these are ${desk.reviewing ? 'reviewed' : 'labelled'}`}
      text="Everything is saved. You can go back and change any label."
    >
      <button class="button" onclick={() => desk.act({ act: 'back' })}>Back</button>
      {#if view.can_undo}<button class="button" onclick={() => desk.act({ act: 'undo' })}>Undo</button>{/if}
      {#if left}
        <button class="button primary" onclick={() => desk.act({ act: 'onward' })}>Go to what is left</button>
      {:else if desk.later}
        <button class="button primary" onclick={() => desk.open('review')}>Go on with the next</button>
      {:else if hosting.team?.pack_coder}
        <button class="button primary" onclick={() => (session.modal = 'send labels')}>Send your labels back…</button>
      {:else if session.isOwner && !session.overview?.decided.some(Boolean)}
        <button class="button primary" onclick={() => (session.screen = 'jury')}>Go to the jury</button>
      {:else if session.isOwner}
        <button class="button primary" onclick={() => (session.screen = 'results')}>See the results</button>
      {/if}
    </Empty>
  {/if}
</div>
