<script lang="ts">
  import Dialog from '../../components/Dialog.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import SaveDialog from '../../components/SaveDialog.svelte';
  import { namedAfterStudy } from '../../paths';
  import type { Job } from '../../state/job.svelte';
  import { Query } from '../../state/query.svelte';
  import { session } from '../../state/session.svelte';
  import ImportAnswers from './ImportAnswers.svelte';
  import SupervisorDialog from './SupervisorDialog.svelte';

  let { close }: { close: () => void } = $props();
  let files = $state<'export' | 'import'>();

  const setup = new Query(() => session.call('supervisor_setup', null), { followsStudy: false });

  async function write(job: Job, file: { path: string; overwrite: boolean }) {
    const done = await job.run('export_requests', { ...file, all: false }, session.dir);
    return done && [`Wrote ${done.decide} to decide and ${done.audit} to audit to ${file.path}.`];
  }
</script>

{#if files === 'export'}
  <SaveDialog
    title="Export the open requests"
    verb="Export"
    suggested={namedAfterStudy('requests.jsonl')}
    {write}
    {close}
  >
    <p>Each line has an item’s text, the definitions, the candidates and the fields to answer with.</p>
  </SaveDialog>
{:else if files === 'import'}
  <ImportAnswers {close} />
{:else if setup.value}
  <SupervisorDialog setup={setup.value} close={(next) => (next ? (files = next) : close())} />
{:else if setup.error}
  <Dialog title="Who supervises?" {close}><ErrorNotice error={setup.error} /></Dialog>
{/if}
