<script lang="ts">
  import type { Overview, VariableType } from '../../api/types';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import Notice from '../../components/Notice.svelte';
  import Page from '../../components/Page.svelte';
  import StageFlow from '../../components/StageFlow.svelte';
  import VariablePicker from '../../components/VariablePicker.svelte';
  import { count, duration } from '../../format';
  import { Job } from '../../state/job.svelte';
  import { Query } from '../../state/query.svelte';
  import { session } from '../../state/session.svelte';
  import EditedVariables from '../codebook/EditedVariables.svelte';
  import NotRunYet from '../jury/NotRunYet.svelte';
  import HesitationCard from '../thinkaloud/HesitationCard.svelte';
  import HeatMap from './HeatMap.svelte';
  import ScorePlot from './ScorePlot.svelte';
  import ValueBars from './ValueBars.svelte';

  const SCORING: Partial<Record<VariableType, string>> = {
    multiple: 'Each category is scored as a yes or no, and the scores are averaged.',
    ordinal: 'On a scale, kappa counts a near miss less than a far one.',
    text: 'Letter case and spacing are ignored.',
  };

  let { study }: { study: Overview } = $props();
  const saving = new Job();

  const variable = $derived(session.variable);
  const query = new Query(() => session.call('report', { reference: null }));
  const hesitation = new Query(() => session.call('hesitation', null));

  const setReference = (name: string | null) =>
    session.changeSettings(saving, (settings) => (settings.reference = name));
</script>

<Page title="Results" lead={variable?.question}>
  {#snippet actions()}
    <VariablePicker />
    {#if study.items}<button class="button primary" onclick={() => (session.modal = 'export')}>Export</button>{/if}
  {/snippet}

  <EditedVariables {study} />
  <ErrorNotice error={saving.error} />
  {#if query.error && study.settings.reference}
    <div><button class="button" onclick={() => setReference(null)}>Let Moot choose the reference</button></div>
  {/if}
  <Loaded {query}>
    {#snippet children({ variables, usage })}
      {const report = $derived(variables.find(({ id }) => id === variable?.id))}
      {#if !report || !variable || !(report.decided || (report.reference && report.coders.length))}
        {#if !hesitation.value}<NotRunYet {study} />{/if}
      {:else}
        <p class="prose summary">{report.summary.join(' ')}</p>
        {#if report.failures.length}
          <Notice>
            <details open={report.failures.length === 1}>
              <summary>
                {count(
                  report.failures.reduce((sum, { items }) => sum + items, 0),
                  'answer',
                )} failed and gave no label
              </summary>
              {#each report.failures as { coder, cause, items }, index (index)}
                <p>{coder}, on {count(items, 'item')}: {cause}.</p>
              {/each}
            </details>
          </Notice>
        {/if}

        <section class="card stack">
          <div class="row">
            <h2 class="grow">Against the reference</h2>
            {#if report.reference && report.decided}
              <button class="link" onclick={() => session.showDecisions({ only: 'differs' }, report.id)}>
                Read where the jury differs
              </button>
            {/if}
            {#if report.reference_candidates.length}
              <select aria-label="Reference" bind:value={() => report.reference, setReference}>
                <option value={null}>{report.reference ? 'Let Moot choose' : 'Choose the reference…'}</option>
                {#each report.reference_candidates as name (name)}<option>{name}</option>{/each}
              </select>
            {:else}
              <button class="button" onclick={() => (session.modal = 'import labels')}>Import labels</button>
            {/if}
          </div>
          {#if report.reference}
            <ScorePlot {report} {variable} />
            <p class="muted small">
              Accuracy is how often a coder matches the reference, with its 95% interval as a line; a failed vote counts
              as wrong. Kappa discounts lucky matches: 0 is chance and 1 is perfect. {SCORING[variable.type]}
              The reference is {report.reference}, since {report.reference_reason}.
            </p>
          {:else}
            <p class="muted">Accuracy and kappa need labels that you trust, for at least part of the sample.</p>
          {/if}
        </section>

        {#if report.decided}
          <div class="columns">
            <section class="card stack">
              <h2>How it was decided</h2>
              <StageFlow {report} />
              <p class="muted small">
                Deliberation changed
                <button
                  class="link"
                  disabled={!report.flipped}
                  onclick={() => session.showDecisions({ only: 'flipped' }, report.id)}
                >
                  {count(report.flipped, 'outcome')}
                </button>. This study has made {count(usage.calls, 'model call')}, which took {duration(
                  usage.model_seconds,
                )}.
              </p>
            </section>
            {#if report.confusions.length}
              <section class="card stack">
                <h2>What is taken for what</h2>
                <HeatMap {report} {variable} />
              </section>
            {/if}
            {#if report.values.length}
              <section class="card stack">
                <h2>The jury’s labels</h2>
                <ValueBars {report} {variable} />
                <p class="muted small">Counts in the sample, not corrected for the jury’s errors.</p>
              </section>
            {/if}
          </div>
        {/if}
      {/if}
    {/snippet}
  </Loaded>
  <ErrorNotice error={hesitation.error} />
  {#if hesitation.value}<HesitationCard hesitation={hesitation.value} />{/if}
</Page>

<style>
  .summary {
    max-width: 820px;
    font-size: 18px;
  }
  .columns {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    gap: 16px;
  }
  select {
    max-width: 220px;
    margin-left: 10px;
  }
</style>
