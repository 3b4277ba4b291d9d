<script lang="ts">
  import { credentials } from '../../api/browser';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Lazy from '../../components/Lazy.svelte';
  import Skeleton from '../../components/Skeleton.svelte';
  import { repeat } from '../../state/repeat';
  import { session } from '../../state/session.svelte';
  import Lobby from './Lobby.svelte';
  import Porch from './Porch.svelte';
  import { visit } from './visit.svelte';
  import VisitedRoom from './VisitedRoom.svelte';

  const REFRESH_MS = 4000;

  credentials.takeTokenFromAddress();

  // An assignment or an admission may come at any time.
  const isExpecting = $derived(!visit.arrival || (!session.isOwner && session.role !== 'stranger' && !visit.room));
  $effect(() => (isExpecting ? repeat(visit.arrive, REFRESH_MS) : undefined));
</script>

<svelte:window onpopstate={visit.followAddress} />

{#if !visit.arrival}
  <Porch>
    {#if visit.error}<ErrorNotice error={visit.error} retry={visit.arrive} />{:else}<Skeleton />{/if}
  </Porch>
{:else if session.isOwner}
  <Lazy load={() => import('../shell/Shell.svelte')} />
{:else if visit.room && session.role !== 'stranger'}
  {#key visit.room}<VisitedRoom key={visit.room} />{/key}
{:else if visit.atDesk && visit.arrival.has_assignment}
  <Lazy load={() => import('./VisitorDesk.svelte')} />
{:else}
  <Porch><Lobby arrival={visit.arrival} /></Porch>
{/if}
