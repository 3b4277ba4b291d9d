<script lang="ts">
  import { call } from '../../api/client';
  import Dialog from '../../components/Dialog.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Notice from '../../components/Notice.svelte';
  import PathField from '../../components/PathField.svelte';
  import { fileName } from '../../format';
  import { Job } from '../../state/job.svelte';
  import { Query } from '../../state/query.svelte';
  import { session } from '../../state/session.svelte';

  let { home, close }: { home: string; close: () => void } = $props();
  let path = $state('');
  const job = new Job();

  const label = new Query(() => (path ? call('inspect_pack', path) : undefined), { delay: 400 });
  const pack = $derived(label.value?.cargo === 'items' ? label.value : undefined);
  let folder = $derived(pack ? `${home}/${fileName(`${pack.name} ${pack.coder}`)}` : '');

  async function submit() {
    const packed = pack && (await job.run('import_pack', path, folder));
    if (packed && (await session.rename(packed.coder, job))) await session.enter(folder);
  }
</script>

<Dialog title="Open a pack" {close} {submit}>
  <PathField label="Pack" kind="file" bind:value={path} placeholder="The file that you were sent" />
  {#if pack}
    <Notice tone="good">
      These are items of “{pack.name}” for {pack.coder}.
      {#if pack.coder !== session.person}
        Your name in Moot becomes {pack.coder}, so that your labels go back under it.
      {/if}
    </Notice>
    <PathField label="Folder to keep it in" kind="folder" bind:value={folder} />
  {:else if label.value}
    <Notice>
      This pack holds labels by {label.value.coder}. Open the study “{label.value.name}”, and import it under Rooms,
      Team.
    </Notice>
  {/if}
  <ErrorNotice error={job.error ?? label.error} />
  {#snippet footer()}<button class="button primary" disabled={!pack || job.running}>Open</button>{/snippet}
</Dialog>
