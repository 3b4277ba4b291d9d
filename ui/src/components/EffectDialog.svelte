<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { ErrorReply } from '../api/types';
  import { ignoreSecondClick } from '../clicks';
  import { sentence } from '../format';
  import type { Preview } from '../state/confirmation';
  import Dialog from './Dialog.svelte';
  import ErrorNotice from './ErrorNotice.svelte';

  interface Props {
    title: string;
    verb: string;
    preview: Preview | undefined;
    /** The preview is being worked out, or the action is under way. */
    busy?: boolean;
    disabled?: boolean;
    /** The action cannot be undone. */
    final?: boolean;
    error?: ErrorReply;
    confirm: () => void;
    close: () => void;
    /** This is shown above the effect. */
    children?: Snippet;
  }
  let { title, verb, preview, busy, disabled, final, error, confirm, close, children }: Props = $props();

  const isReady = $derived(!!preview && !busy && !disabled);
</script>

<Dialog confirming {title} {close} submit={() => isReady && confirm()}>
  {@render children?.()}
  {#snippet pinned()}
    <ErrorNotice {error} />
    {#if preview}
      <section class={['stack effect', { busy, final }]} aria-label="Effect" aria-live="polite" aria-busy={busy}>
        {#if preview.summary}
          <p class="muted small">History will say: {sentence(preview.summary)}</p>
        {/if}
        {#each preview.sentences as line (line)}<p><strong>{line}</strong></p>{:else}
          <p><strong>Nothing leaves the results.</strong></p>
        {/each}
        {#if preview.later?.length}
          <p>Later work rests on it, and is taken back too:</p>
          <ul>
            {#each preview.later as work (work)}<li>{sentence(work.charAt(0).toUpperCase() + work.slice(1))}</li>{/each}
          </ul>
        {/if}
        {#each preview.notes as note, index (index)}<p class="muted small">{note}</p>{/each}
      </section>
    {:else if busy}
      <p class="effect muted" role="status">Counting what would change…</p>
    {/if}
  {/snippet}
  {#snippet footer()}
    <p class="grow muted small">{final ? 'This cannot be undone.' : 'You can undo this in History.'}</p>
    <button type="button" class="button" onclickcapture={ignoreSecondClick} onclick={close}>Cancel</button>
    <button class={['button', final ? 'danger' : 'primary']} disabled={!isReady} onclickcapture={ignoreSecondClick}>
      {verb}
    </button>
  {/snippet}
</Dialog>

<style>
  .effect {
    gap: 6px;
    padding: 12px 16px;
    border-radius: var(--radius);
    background: var(--chrome);
    overflow-wrap: anywhere;
  }
  .final {
    background: var(--bad-soft);
  }
  .busy {
    opacity: 0.55;
  }
  ul {
    padding-left: 20px;
    list-style: disc;
  }
</style>
