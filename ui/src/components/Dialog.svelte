<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import { setContext, type Snippet } from 'svelte';

  interface Props {
    title: string;
    wide?: boolean;
    /** This dialog confirms what was chosen in any that is open under it. */
    confirming?: boolean;
    close: () => void;
    submit?: () => void;
    children: Snippet;
    /** This stays in view above the footer, however long the body is. */
    pinned?: Snippet;
    footer?: Snippet;
  }
  let { title, wide = false, confirming = false, close, submit, children, pinned, footer }: Props = $props();
  setContext('close dialog', () => close());

  function show(dialog: HTMLDialogElement) {
    const opener = document.activeElement;
    dialog.showModal();
    dialog.querySelector<HTMLElement>('.body :is(input:not([type=radio]), input:checked, select, textarea)')?.focus();
    return () => opener instanceof HTMLElement && opener.focus();
  }

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    submit?.();
  }
</script>

<dialog {@attach show} class={{ wide, confirming }} aria-label={title} onclose={close}>
  <form {onsubmit}>
    <header class="row">
      <h2 class="grow">{title}</h2>
      <button type="button" class="icon-button" aria-label="Close" onclick={close}><X size={18} /></button>
    </header>
    <div class="stack body">{@render children()}</div>
    {#if pinned}<div class="stack pinned">{@render pinned()}</div>{/if}
    {#if footer}<footer class="row">{@render footer()}</footer>{/if}
  </form>
</dialog>

<style>
  dialog {
    width: 540px;
    max-height: none;
    margin: 6vh auto auto;
    padding: 0;
    border: 1px solid var(--line);
    border-radius: 14px;
    background: var(--page);
    color: inherit;
  }
  dialog::backdrop {
    background: #10141880;
  }
  /* A form that waits under a confirmation is kept out of sight. */
  :global(body:has(dialog.confirming)) dialog:not(.confirming),
  :global(body:has(dialog.confirming)) dialog:not(.confirming)::backdrop {
    opacity: 0;
  }
  .wide {
    width: 880px;
  }
  form {
    display: flex;
    flex-direction: column;
    max-height: 88vh;
  }
  header {
    padding: 18px 18px 8px 24px;
  }
  h2 {
    font: 600 20px/1.3 var(--serif);
  }
  .body {
    gap: 14px;
    padding: 6px 24px 20px;
    overflow-y: auto;
  }
  .body > :global(*) {
    flex: none;
  }
  .body:has(+ .pinned) {
    padding-bottom: 8px;
  }
  .pinned {
    flex: none;
    max-height: 40vh;
    padding: 4px 24px 18px;
    overflow-y: auto;
  }
  footer {
    justify-content: flex-end;
    padding: 12px 24px;
    border-top: 1px solid var(--line);
  }
</style>
