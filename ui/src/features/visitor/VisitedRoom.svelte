<script lang="ts">
  import { untrack } from 'svelte';
  import { followWhileShown } from '../../state/room.svelte';
  import Room from '../rooms/Room.svelte';
  import { visit } from './visit.svelte';

  let { key }: { key: number } = $props();

  const room = followWhileShown(untrack(() => key));
  // The team's room is only a door, with nothing in it for a coder to see.
  const isOnTheTeam = $derived(room.update?.standing === 'member' && !room.view);

  $effect(() => {
    if (isOnTheTeam) void visit.arrive().then(() => visit.go(visit.arrival?.has_assignment ? 'desk' : '', true));
  });
</script>

<main class="screen"><Room {room} back={() => visit.go('')} toDesk={() => visit.go('desk')} /></main>
