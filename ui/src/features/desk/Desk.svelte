<script lang="ts">
  import BookOpen from '@lucide/svelte/icons/book-open';
  import FileText from '@lucide/svelte/icons/file-text';
  import User from '@lucide/svelte/icons/user';
  import type { Overview } from '../../api/types';
  import Empty from '../../components/Empty.svelte';
  import Page from '../../components/Page.svelte';
  import { hosting } from '../../state/hosting.svelte';
  import { session } from '../../state/session.svelte';
  import ShadowBanner from '../rooms/ShadowBanner.svelte';
  import OpenDesk from './OpenDesk.svelte';

  let { study, review = false }: { study: Overview; review?: boolean } = $props();

  const shadows = $derived(
    hosting.openRooms.filter(({ kind, opener }) => kind === 'shadow' && opener === session.person),
  );

  /** The pack's coder, if the person works under another name and has labelled nothing under that name yet. */
  const packCoder = $derived.by(() => {
    const { isPerson } = session;
    const coder = hosting.team?.pack_coder;
    return coder && !isPerson(coder) && !study.coders.some(({ name }) => isPerson(name)) ? coder : undefined;
  });

  /** Reopening the desk interrupts a recording, so only a change to one of these does it. */
  const reopenKey = $derived(
    JSON.stringify([
      session.person,
      study.codebook,
      study.items,
      study.settings.sample,
      study.edited,
      review && [study.decided, session.reveal],
    ]),
  );
</script>

{#if study.items && study.codebook.variables.length && session.named && !packCoder}
  {#key reopenKey}
    <OpenDesk {review}>
      {#each review ? [] : shadows as { key } (key)}<ShadowBanner {key} open={() => hosting.join(key)} />{/each}
    </OpenDesk>
  {/key}
{:else}
  <Page title={review ? 'Review' : 'Label'}>
    {#if !study.items}
      <Empty icon={FileText} title="There is nothing to label yet" text="Bring your texts first.">
        <button class="button primary" onclick={() => (session.modal = 'import items')}>Import texts</button>
      </Empty>
    {:else if !study.codebook.variables.length}
      <Empty icon={BookOpen} title="The codebook has no questions yet" text="It says what to ask of each text.">
        <button class="button primary" onclick={() => (session.screen = 'codebook')}>Write the codebook</button>
      </Empty>
    {:else if packCoder}
      <Empty
        icon={User}
        title="This pack is for {packCoder}"
        text="Its labels go back under that name, and you are working as {session.person}."
      >
        <button class="button primary" onclick={() => session.rename(packCoder)}>Work as {packCoder}</button>
      </Empty>
    {:else}
      <Empty icon={User} title="Who is labelling?" text="Your labels and recordings are kept under your name.">
        <button class="button primary" onclick={() => session.rename(session.person)}>I am {session.person}</button>
        <button class="button" onclick={() => (session.modal = 'person')}>Another name…</button>
      </Empty>
    {/if}
  </Page>
{/if}
