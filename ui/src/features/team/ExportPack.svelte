<script lang="ts">
  import SaveDialog from '../../components/SaveDialog.svelte';
  import { count, fileName } from '../../format';
  import { namedAfterStudy } from '../../paths';
  import { hosting } from '../../state/hosting.svelte';
  import type { Job } from '../../state/job.svelte';
  import { session } from '../../state/session.svelte';

  /** With a coder, this exports their items. Without one, it exports this study's labels to send back. */
  let { coder = null, close }: { coder?: string | null; close: () => void } = $props();

  const name = $derived(fileName(coder ?? `${hosting.team?.pack_coder ?? session.person} labels`));

  async function write(job: Job, file: { path: string; overwrite: boolean }) {
    const packed = await job.run('export_pack', { coder, ...file }, session.dir);
    if (!packed) return;
    const contents = coder
      ? count(packed.items, 'item')
      : `${count(packed.labels, 'label')} and ${count(packed.transcripts, 'transcript')}`;
    const next = coder
      ? `Send it to ${packed.coder}, who opens it from Moot’s start screen.`
      : 'Send it to whoever gave you the pack.';
    return [`Wrote ${contents} to ${file.path}.`, next, ...packed.notes];
  }
</script>

<SaveDialog
  title={coder ? `A pack for ${coder}` : 'Send your labels back'}
  verb="Export"
  suggested={namedAfterStudy(`${name}.mootpack`)}
  {write}
  {close}
>
  <p>
    {coder
      ? 'It holds the codebook and this coder’s items, and nobody’s labels.'
      : 'The pack holds your labels and transcripts, and never your audio. You can send a newer one at any time.'}
  </p>
</SaveDialog>
