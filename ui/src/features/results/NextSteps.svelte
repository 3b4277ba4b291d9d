<script lang="ts">
  import type { Overview, VariableReport } from '../../api/types';
  import Dialog from '../../components/Dialog.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import ProgressBar from '../../components/ProgressBar.svelte';
  import { count, number } from '../../format';
  import { Job } from '../../state/job.svelte';
  import { session } from '../../state/session.svelte';
  import { canBeAsked } from '../jury/imported';

  let { study, report }: { study: Overview; report: VariableReport } = $props();
  let drawing = $state(false);
  const job = new Job();

  const canRun = $derived(
    !study.running &&
      (study.has_stale_decisions
        ? canBeAsked(study)
        : report.decided < study.sample && study.settings.jury.members.length > 0),
  );

  const canLabelCorpus = $derived(report.decided === study.sample && study.items > study.sample && !report.corpus);

  async function draw() {
    const wording = { title: 'Draw a fresh sample?', verb: 'Draw' };
    if (await session.changeSettings(job, ({ sample }) => (sample.seed += 1), wording)) drawing = false;
  }
</script>

{#if session.jury.running}
  <div class="card"><ProgressBar job={session.jury} stopLabel="Pause" /></div>
{:else if canRun || canLabelCorpus || study.to_review || report.development_items}
  <div class="row wrap">
    {#if canRun}<button class="button primary" onclick={() => session.runJury()}>Run the jury</button>{/if}
    {#if canLabelCorpus}
      <button class="button" onclick={() => (session.screen = 'jury')}>
        Label the other {count(study.items - study.sample, 'item')}…
      </button>
    {/if}
    {#if study.to_review}
      <button class="button" onclick={() => (session.screen = 'review')}>
        Review {count(study.to_review, 'decision')}
      </button>
    {/if}
    {#if report.development_items}<button class="button" onclick={() => (drawing = true)}>
        Draw a fresh sample…
      </button>{/if}
  </div>
{/if}
<ErrorNotice error={session.jury.error} />

{#if drawing}
  <Dialog title="Draw a fresh sample" close={() => (drawing = false)} submit={draw}>
    {#if study.sample < study.items}
      <p>
        Moot draws {number(study.sample)} items anew. The jury and the reference then have to label those that are new. No
        label is deleted, and setting the seed back to {study.settings.sample.seed} under Items brings this sample back.
      </p>
    {:else}
      <p>The sample is all of the study’s items, so there are no fresh ones to draw. Import more texts first.</p>
    {/if}
    <ErrorNotice error={job.error} />
    {#snippet footer()}<button class="button primary" disabled={study.sample >= study.items || job.running}>
        Draw
      </button>{/snippet}
  </Dialog>
{/if}
