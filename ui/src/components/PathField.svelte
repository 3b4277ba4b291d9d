<script lang="ts">
  import { inWindow } from '../api/client';
  import { choosePath, type PathKind } from '../api/desktop';

  interface Props {
    label: string;
    kind: PathKind;
    value: string;
    placeholder?: string;
  }
  let { label, kind, value = $bindable(), placeholder }: Props = $props();

  const browse = async () => (value = (await choosePath(kind, value)) ?? value);
</script>

<div class="row">
  <label class="field grow">
    <span>{label}{inWindow ? '' : ', on the machine that serves the study'}</span>
    <input bind:value {placeholder} spellcheck="false" required />
  </label>
  {#if inWindow}<button type="button" class="button" onclick={browse}>Browse…</button>{/if}
</div>

<style>
  .row {
    align-items: flex-end;
  }
</style>
