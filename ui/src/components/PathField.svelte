<script lang="ts">
  import { inWindow } from '../api/client';
  import { choosePath, type PathKind } from '../api/desktop';

  interface Props {
    label: string;
    kind: PathKind;
    value: string;
    placeholder?: string;
    /** Whether a folder will do as well as a file. */
    folders?: boolean;
  }
  let { label, kind, value = $bindable(), placeholder, folders = false }: Props = $props();

  const browse = async (kind: PathKind) => (value = (await choosePath(kind, value)) ?? value);
</script>

<div class="row">
  <label class="field grow">
    <span>{label}{inWindow ? '' : ', on the machine that serves the study'}</span>
    <input bind:value {placeholder} spellcheck="false" required />
  </label>
  {#if inWindow}<button type="button" class="button" onclick={() => browse(kind)}>Browse…</button>{/if}
  {#if inWindow && folders}<button type="button" class="button" onclick={() => browse('folder')}>Folder…</button>{/if}
</div>

<style>
  .row {
    align-items: flex-end;
  }
</style>
