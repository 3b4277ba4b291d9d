<script lang="ts">
  import type { Erasure } from '../../api/types';
  import EffectDialog from '../../components/EffectDialog.svelte';
  import { Job } from '../../state/job.svelte';
  import { Query } from '../../state/query.svelte';
  import { session } from '../../state/session.svelte';

  interface Props {
    title: string;
    /** This says what is erased. */
    text: string;
    erasure: Erasure;
    erased: () => unknown;
    close: () => void;
  }
  let { title, text, erasure, erased, close }: Props = $props();
  let understood = $state(false);
  let erasing = $state(false);
  const job = new Job();

  const preview = new Query(() => session.preview('erase', erasure), { followsStudy: false });
  const isGuarded = $derived(erasure.erase !== 'recordings');

  async function confirm() {
    erasing = true;
    if (await session.change(job, 'erase', erasure)) [erased, close].forEach((tell) => tell());
    erasing = false;
  }
</script>

<EffectDialog
  {title}
  verb="Erase for good"
  final
  preview={preview.value}
  busy={preview.loading || erasing}
  disabled={isGuarded && !understood}
  error={preview.error ?? job.error}
  {confirm}
  {close}
>
  <p>{text}</p>
  <p class="muted">
    The study’s snapshots are deleted too. Files that you exported, backups and other copies are not touched.
  </p>
  {#if isGuarded}
    <label class="row">
      <input type="checkbox" bind:checked={understood} />I understand that nothing brings this back
    </label>
  {/if}
</EffectDialog>
