<script lang="ts">
  import Tabs from '../../components/Tabs.svelte';
  import { session, type Screen } from '../../state/session.svelte';

  const TABS: [Screen, string][] = [
    ['history', 'Actions'],
    ['coders', 'Coders'],
  ];
</script>

<Tabs label="Show" options={TABS} bind:value={session.screen} />
