<script lang="ts">
  import type { RoomView } from '../../api/types';
  import Dialog from '../../components/Dialog.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import type { LiveRoom } from '../../state/room.svelte';
  import { session } from '../../state/session.svelte';
  import Admissions from './Admissions.svelte';

  interface Props {
    room: LiveRoom;
    view: RoomView;
    left: () => void;
    close: () => void;
  }
  let { room, view, left, close }: Props = $props();

  async function leave() {
    if (await room.act({ act: 'leave' })) left();
  }
</script>

<Dialog title="People" {close} submit={close}>
  <ErrorNotice error={room.refusal} />
  <Admissions {room} />
  <ul>
    {#each view.members as { name, in_minority, gave_way } (name)}
      <li class="row wrap">
        <div class="grow">
          <bdi>{name}</bdi>
          {#if name === view.host}<span class="tag accent">host</span>{/if}
          {#if name === view.you}<span class="tag">you</span>{/if}
          {#if view.round}
            <p class="muted small">
              {in_minority
                ? `In the minority on ${in_minority}, and moved to the majority on ${gave_way}`
                : 'Not in the minority so far'}
            </p>
          {/if}
        </div>
        {#if view.leads && name !== view.host}
          <button
            type="button"
            class="link"
            aria-label="Make {name} the host"
            onclick={() => room.act({ act: 'hand_over', name })}
          >
            Make host
          </button>
          {#if name !== view.you}
            <button
              type="button"
              class="link"
              aria-label="Remove {name}"
              onclick={() => room.act({ act: 'remove', name })}
            >
              Remove
            </button>
          {/if}
        {/if}
      </li>
    {/each}
  </ul>
  {#if view.round}
    <p class="muted small">
      Someone is in the minority where more than half of the others held one other answer.
      {view.persist_votes
        ? 'Revealed votes are kept as labels of the study, under each voter’s name.'
        : 'Votes stay in this room, and do not become labels of the study.'}
    </p>
  {/if}
  {#snippet footer()}
    {#if !session.isOwner && view.you !== view.host}
      <button type="button" class="button" onclick={leave}>Leave the room</button>
    {/if}
    <button class="button primary">Done</button>
  {/snippet}
</Dialog>

<style>
  li {
    gap: 0 16px;
    padding: 8px 0;
    border-bottom: 1px solid var(--line);
    overflow-wrap: anywhere;
  }
  .grow {
    flex-basis: 180px;
  }
</style>
