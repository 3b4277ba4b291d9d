<script lang="ts">
  import type { Overview, VariableReport } from '../../api/types';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import Notes from '../../components/Notes.svelte';
  import Page from '../../components/Page.svelte';
  import VariablePicker from '../../components/VariablePicker.svelte';
  import { Job } from '../../state/job.svelte';
  import { Query } from '../../state/query.svelte';
  import { session } from '../../state/session.svelte';
  import { ruleOnLabels } from '../codebook/carryover';
  import AdoptJury from '../jury/AdoptJury.svelte';
  import NotRunYet from '../jury/NotRunYet.svelte';
  import HesitationCard from '../thinkaloud/HesitationCard.svelte';
  import SetProblemsApart from '../traces/SetProblemsApart.svelte';
  import AgreementDialog from './AgreementDialog.svelte';
  import NextSteps from './NextSteps.svelte';
  import ReportSection from './ReportSection.svelte';
  import ValueBars from './ValueBars.svelte';

  /** The first sections fill the window, and the rest are drawn a moment later. */
  const FIRST_SECTIONS = 3;
  /** With more items than this, a brief report is shown until the full one is ready. */
  const LARGE = 5000;

  let { study }: { study: Overview } = $props();
  let checking = $state(false);
  let copied = $state('');
  let whole = $state(false);
  const saving = new Job();

  const variable = $derived(session.variable);
  // The report is brief during a run, to leave the processor to the models.
  const query = new Query(() => session.call('report', { ...session.reportRequest, brief: session.jury.running }));
  const preview = new Query(() =>
    study.items > LARGE ? session.call('report', { ...session.reportRequest, brief: true }) : undefined,
  );
  const hesitation = new Query(() => session.call('hesitation', null));

  $effect(() => {
    if (query.value) setTimeout(() => (whole = true), 50);
  });

  const setReference = (name: string | null) =>
    session.changeSettings(saving, (settings) => (settings.reference = name));
  const copy = (text: string) => navigator.clipboard.writeText(text).then(() => (copied = text));
</script>

{#snippet controls(id: string, report: VariableReport)}
  {#if id === 'headline' && report.reference_candidates.length}
    {#if study.coders.some(({ kind }) => kind === 'model')}
      <button class="link" onclick={() => (session.modal = 'families')}>Model families…</button>
    {/if}
    {const named = $derived(study.settings.reference ? report.reference : null)}
    <select class="reference" aria-label="Reference" bind:value={() => named, setReference}>
      <option value={null}>
        {named ? 'Let Moot choose' : report.reference ? `Moot’s choice: ${report.reference}` : 'Choose the reference…'}
      </option>
      {#each report.reference_candidates as name (name)}<option>{name}</option>{/each}
    </select>
  {:else if id === 'headline'}
    <button class="button" onclick={() => (session.screen = 'label')}>Label some</button>
    <button class="button" onclick={() => (session.modal = 'import labels')}>Import labels</button>
  {:else if id === 'agreement'}
    <button class="link" onclick={() => (checking = true)}>Check a file…</button>
  {:else if id === 'alt_test' && report.coders.some(({ alt_test }) => alt_test)}
    <select aria-label="The people are" bind:value={session.epsilon}>
      <option value={0.2}>Experts (0.2)</option>
      <option value={0.15}>Trained (0.15)</option>
      <option value={0.1}>A crowd (0.1)</option>
    </select>
  {:else if id === 'shares' && study.columns.length}
    <select aria-label="Break down by" bind:value={session.sharesBy}>
      <option value={undefined}>The whole corpus</option>
      {#each study.columns as column (column)}<option value={column}>By {column}</option>{/each}
    </select>
  {:else if id === 'methods'}
    <button class="link" onclick={() => copy(report.methods)}>{copied === report.methods ? 'Copied' : 'Copy'}</button>
  {/if}
{/snippet}

<Page title="Results" lead={variable?.question}>
  {#snippet actions()}
    <VariablePicker />
    {#if study.items || study.traces}<button class="button" onclick={() => (session.modal = 'archive')}>
        Archive
      </button>{/if}
    {#if study.items || study.traces}<button class="button primary" onclick={() => (session.modal = 'export')}>
        Export
      </button>{/if}
  {/snippet}

  <ErrorNotice error={saving.error} />
  {#if query.error && session.sharesBy}
    <div><button class="button" onclick={() => (session.sharesBy = undefined)}>Show the whole corpus</button></div>
  {:else if query.error && study.settings.reference}
    <div><button class="button" onclick={() => setReference(null)}>Let Moot choose the reference</button></div>
  {/if}
  <Loaded query={query.value || query.error || !preview.value ? query : preview}>
    {#snippet children({ report: { variables, notes }, pages })}
      <Notes {notes}>
        {#each study.edited.filter(({ holds }) => holds === null) as edited (edited.variable)}
          <button class="button" onclick={() => ruleOnLabels(edited, study.codebook)}>
            Answer for {edited.variable}…
          </button>
        {/each}
        <AdoptJury />
        <SetProblemsApart />
      </Notes>
      {const at = $derived(variables.findIndex(({ id }) => id === variable?.id))}
      {const [report, page] = $derived([variables[at], pages[at]])}
      {#if !report || !page?.sections.length || !variable}
        {#if !hesitation.value}<NotRunYet {study} />{/if}
        <p class="alone">
          <button class="link" onclick={() => (checking = true)}>Check the agreement in a file…</button>
        </p>
      {:else}
        <p class="prose summary">{page.summary.join(' ')}</p>
        <NextSteps {study} {report} />
        {#each page.sections.slice(0, whole ? undefined : FIRST_SECTIONS) as section (section.id)}
          <ReportSection {section} {variable} {report}>{@render controls(section.id, report)}</ReportSection>
          {#if section.id === 'stages' && !report.shares && !report.corpus && report.values.length}
            <section class="card stack">
              <h2>The jury’s labels</h2>
              <ValueBars {report} {page} {variable} />
              <p class="muted small">Counts in the sample, not corrected for the jury’s errors.</p>
            </section>
          {/if}
        {/each}
      {/if}
    {/snippet}
  </Loaded>
  <ErrorNotice error={hesitation.error} />
  {#if hesitation.value && whole}<HesitationCard hesitation={hesitation.value} />{/if}
</Page>

{#if checking}<AgreementDialog close={() => (checking = false)} />{/if}

<style>
  .summary {
    max-width: 860px;
    font-size: 18px;
  }
  .alone {
    text-align: center;
  }
  select {
    max-width: 220px;
  }
  .reference {
    width: 220px;
  }
</style>
