<script lang="ts">
  import { untrack } from 'svelte';
  import type { DeskItem } from '../../api/types';
  import { desk } from './desk.svelte';

  const SAVE_AFTER_MS = 400;

  let { item }: { item: DeskItem } = $props();
  // It is made anew for each item, and saves to that item even once the desk has moved on.
  const { key, marks } = untrack(() => item);
  let text = $state(marks.note);
  let saved = marks.note;
  let timer: ReturnType<typeof setTimeout>;

  function save() {
    if (text !== saved) void desk.act({ act: 'note', item: key, text: (saved = text) });
  }

  function oninput() {
    clearTimeout(timer);
    timer = setTimeout(save, SAVE_AFTER_MS);
  }
</script>

<textarea
  name="note"
  aria-label="Note"
  placeholder="Type a note (T)"
  rows={text.length > 70 || text.includes('\n') ? 3 : 1}
  bind:value={text}
  {oninput}
  onblur={save}></textarea>

<style>
  textarea {
    flex: none;
    border-color: var(--line);
    resize: none;
  }
</style>
