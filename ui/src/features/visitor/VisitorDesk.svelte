<script lang="ts">
  import OpenDesk from '../desk/OpenDesk.svelte';
  import Watched from '../rooms/Watched.svelte';
  import { visit } from './visit.svelte';

  const shadows = $derived(
    visit.arrival?.rooms.filter(({ about, closed }) => about?.[0] === 'shadow' && !closed) ?? [],
  );
</script>

<main class="screen">
  <OpenDesk review={false} back={() => visit.go('')}>
    {#each shadows as { key } (key)}<Watched {key} open={() => visit.go(`room=${key}`)} />{/each}
  </OpenDesk>
</main>
