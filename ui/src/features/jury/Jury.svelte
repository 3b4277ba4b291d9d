<script lang="ts">
  import Scale from '@lucide/svelte/icons/scale';
  import type { JurySettings, Overview } from '../../api/types';
  import Empty from '../../components/Empty.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Notes from '../../components/Notes.svelte';
  import Page from '../../components/Page.svelte';
  import StageFlow from '../../components/StageFlow.svelte';
  import VariablePicker from '../../components/VariablePicker.svelte';
  import { Job } from '../../state/job.svelte';
  import { Query } from '../../state/query.svelte';
  import { session } from '../../state/session.svelte';
  import EditedVariables from '../codebook/EditedVariables.svelte';
  import DownloadStatus from '../models/DownloadStatus.svelte';
  import { chatModels, installedModels } from '../models/installed';
  import SuggestedJury from '../models/SuggestedJury.svelte';
  import AdoptJury from './AdoptJury.svelte';
  import CorpusCard from './CorpusCard.svelte';
  import { isImported } from './imported';
  import Members from './Members.svelte';
  import RunCard from './RunCard.svelte';

  let { study }: { study: Overview } = $props();
  const saving = new Job();

  const models = installedModels();
  const report = new Query(() =>
    session.call('report', { ...session.reportRequest, brief: true }).then(({ report }) => report),
  );
  const shown = $derived(report.value?.variables.find(({ id }) => id === session.variable?.id));

  /** The members' models, each once. A member whose votes were imported needs none. */
  const needed = $derived(
    new Map(
      study.settings.jury.members.flatMap((member) => {
        const model = study.seats[member];
        return model && !isImported(study, member) ? [[model.full_name, model.name]] : [];
      }),
    ),
  );
  const missing = $derived(
    [...needed]
      .filter(([wanted]) => models.value?.installed.every(({ full_name }) => full_name !== wanted))
      .map(([full_name, name]) => ({ name, size: models.value?.sizes[full_name] })),
  );
  const untried = $derived(
    chatModels(models.value).flatMap(({ name, full_name, trial }) => (needed.has(full_name) && !trial ? name : [])),
  );
  const offersCorpus = $derived(
    study.items > study.sample &&
      study.decided.every((decided) => decided === study.sample) &&
      study.jury.join() === study.settings.jury.members.join() &&
      !(study.running || session.jury.running || missing.length),
  );

  const waiting = $derived(
    study.waiting_jury && !study.running && !session.jury.running
      ? [
          `The results are still those of ${study.jury.join(', ')}. A later jury waits: ${study.waiting_jury.join(', ')}.`,
        ]
      : [],
  );

  const set = (change: Partial<JurySettings>) =>
    session.changeSettings(saving, ({ jury }) => Object.assign(jury, change));
  const seat = (members: string[]) => set({ members });
</script>

<Page
  title="Jury"
  lead="Each member labels every text of the sample alone. Where they differ, they see each other’s evidence once."
>
  {#if !study.items || !study.codebook.variables.length}
    <Empty icon={Scale} title="Nothing to judge yet" text="A jury needs texts, and a codebook to label them by.">
      <button class="button primary" onclick={() => (session.screen = study.items ? 'codebook' : 'items')}>
        {study.items ? 'Write the codebook' : 'Import texts'}
      </button>
    </Empty>
  {:else}
    <EditedVariables {study} />
    <Notes notes={waiting}><AdoptJury /></Notes>
    {#if study.settings.jury.members.length}
      <RunCard {study} {missing} {untried} report={report.value} />
    {:else}
      <ErrorNotice error={models.error} retry={models.reload} />
    {/if}
    {#if offersCorpus}<CorpusCard {study} models={models.value} />{/if}
    <DownloadStatus />
    <ErrorNotice error={saving.error} />
    <div class="halves">
      <Members {study} models={models.value} {set} />
      <div class="stack">
        {#if shown && (study.running || study.decided.some(Boolean))}
          <section class="card stack">
            <div class="row wrap">
              <h2 class="grow">So far</h2>
              <VariablePicker />
            </div>
            <StageFlow report={shown} />
            {#if shown.decided}<p class="muted small">{shown.summary[0]}</p>{/if}
          </section>
        {/if}
        {#if models.value && !study.running && !session.servers.length}<SuggestedJury
            models={models.value}
            {seat}
          />{/if}
      </div>
    </div>
  {/if}
</Page>
