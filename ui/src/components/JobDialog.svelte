<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Job, Outcome } from '../state/job.svelte';
  import Dialog from './Dialog.svelte';
  import ErrorNotice from './ErrorNotice.svelte';
  import Notice from './Notice.svelte';
  import ProgressBar from './ProgressBar.svelte';

  interface Props {
    title: string;
    /** The words on the button that submits the form. */
    verb: string;
    job: Job;
    wide?: boolean;
    disabled?: boolean;
    /** If this gives sentences, they replace the form. */
    submit: () => Promise<Outcome | undefined> | Promise<void>;
    close: () => void;
    children: Snippet;
    /** It is shown in the footer, before the button. */
    aside?: Snippet;
  }
  let { title, verb, job, wide, disabled, submit, close, children, aside }: Props = $props();
  let outcome = $state<Outcome>();
  let isSubmitting = false;

  async function submitOnce() {
    if (isSubmitting) return;
    isSubmitting = true;
    outcome = (await Promise.resolve(submit()).finally(() => (isSubmitting = false))) ?? undefined;
  }
</script>

<Dialog {title} wide={wide && !outcome} {close} submit={outcome ? close : submitOnce}>
  {#if outcome}
    <Notice tone="good">
      {#each outcome.filter(Boolean) as line, index (index)}<p>{line}</p>{/each}
    </Notice>
  {:else}
    {@render children()}
    {#if job.error}<div class="error"><ErrorNotice error={job.error} /></div>{/if}
  {/if}
  {#snippet footer()}
    {#if outcome}
      <button class="button primary" {@attach (button) => button.focus()}>Done</button>
    {:else if job.running && job.progress?.step}
      <div class="grow"><ProgressBar {job} /></div>
    {:else}
      {@render aside?.()}
      <button class="button primary" disabled={disabled || job.running}>{verb}</button>
    {/if}
  {/snippet}
</Dialog>

<style>
  /* The error stays in view when the form is long. */
  .error {
    position: sticky;
    bottom: 0;
  }
</style>
