<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import Play from '@lucide/svelte/icons/play';
  import type { Overview, Report } from '../../api/types';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import ProgressBar from '../../components/ProgressBar.svelte';
  import { bytes, count, duration, number } from '../../format';
  import { downloads } from '../../state/downloads.svelte';
  import { Query } from '../../state/query.svelte';
  import { lastRunError } from '../../state/job.svelte';
  import { session } from '../../state/session.svelte';
  import { canBeAsked } from './imported';

  interface Props {
    study: Overview;
    /** Members that are not installed, with the size of the download where it is known. */
    missing: { name: string; size?: number }[];
    /** Members that have never been tried here. */
    untried: string[];
    report: Report | undefined;
  }
  let { study, missing, untried, report }: Props = $props();

  const failed = $derived(report?.variables.some(({ failures }) => failures.length));
  const unlabelled = $derived(report?.variables.reduce((sum, { unlabelled }) => sum + unlabelled, 0));

  const busy = $derived(session.jury.running || study.running);
  const otherJob = $derived([session.supervisor, session.traces.job].find(({ running }) => running));
  const plan = new Query(() => (busy || missing.length ? undefined : session.planJury().finally(noteTrials)));
  const noteTrials = () => void (untried.length && (downloads.revision += 1));
  const decided = $derived(Math.min(...study.decided));
  const sameJury = $derived(study.jury.join() === study.settings.jury.members.join());
  const size = $derived(missing.every(({ size }) => size) && missing.reduce((sum, { size = 0 }) => sum + size, 0));
</script>

<section class="card stack" aria-label="Run">
  {#if session.jury.running}
    <ProgressBar job={session.jury} stopLabel="Pause" />
  {:else if otherJob}
    <ProgressBar job={otherJob} stopLabel="Pause" />
  {:else if study.running}
    <h2>Another window or a terminal is running this jury</h2>
    <p class="muted">{number(decided)} of {count(study.sample, 'item')} decided so far.</p>
  {:else if missing.length}
    <div class="row">
      <div class="grow">
        <h2>{missing.length === 1 ? 'One member is' : `${missing.length} members are`} not installed</h2>
        <p class="muted">{missing.map(({ name }) => name).join(', ')}</p>
      </div>
      {#if session.servers.length}<p class="muted">
          Install on one of the study’s servers, or seat another model.
        </p>{:else}<button
          class="button primary"
          disabled={downloads.job.running}
          onclick={() => downloads.addNamed(missing.map(({ name }) => name))}
        >
          <Download size={16} />Download {size ? bytes(size) : ''}
        </button>{/if}
    </div>
  {:else if plan.loading && untried.length && !(sameJury && decided === study.sample)}
    <div role="status">
      <h2>Trying {untried.join(', ')}</h2>
      <p class="muted">
        A few short questions show whether a model can sit, and how fast it is. This happens only once.
      </p>
    </div>
  {:else}
    <Loaded query={plan}>
      {#snippet children({ items, items_to_ask, calls, input_tokens, output_tokens, seconds, mixes_prompts, notes })}
        <div class="row">
          {#if calls === 0 && sameJury && decided === items && !(study.has_stale_decisions && canBeAsked(study))}
            <div class="grow">
              <h2>All {count(items, 'item')} {items < study.items ? 'of the sample' : ''} are decided</h2>
              <p class="muted">
                {unlabelled
                  ? `${count(unlabelled, 'decision')} without a label, since no member had a vote.`
                  : 'Every answer is stored, so a run would make no model call.'}
              </p>
            </div>
            {#if failed}<button class="button" onclick={() => session.runJury({ retry_failed: true })}>
                Retry failed votes
              </button>{/if}
            <button class="button" onclick={() => session.runJury()}>Run again</button>
            <button class="button primary" onclick={() => (session.screen = 'results')}>See the results</button>
          {:else}
            <div class="grow">
              <h2>
                {calls ? `${count(items_to_ask, 'item')} to label, in about ${duration(seconds)}` : 'The votes are in'}
              </h2>
              <p class="muted">
                {#if calls}
                  About {count(calls, 'model call')} and {count(input_tokens + output_tokens, 'token')}. You can pause
                  at any time.
                {:else}
                  Deciding needs no model call.
                {/if}
              </p>
            </div>
            <button class="button primary" onclick={() => session.runJury()}>
              <Play size={15} />{sameJury && decided > 0 && study.last_run?.status !== 'finished'
                ? 'Resume'
                : 'Run the jury'}
            </button>
          {/if}
        </div>
        {#if study.has_stale_decisions}
          <p class="note muted small">
            Some decisions were given under earlier wording.
            {canBeAsked(study) ? 'They stand until a run asks again.' : 'Imported members cannot be asked again.'}
          </p>
        {/if}
        {#each notes as note (note)}<p class="note muted small">{note}</p>{/each}
        {#if mixes_prompts}
          <div>
            <button class="button" onclick={() => session.runJury({ ask_again: true })}>Ask the sample again</button>
          </div>
        {/if}
      {/snippet}
    </Loaded>
  {/if}
  {#if !plan.error && !busy}<ErrorNotice error={session.jury.error ?? lastRunError(study.last_run?.error)} />{/if}
</section>

<style>
  .note {
    padding-top: 10px;
    border-top: 1px solid var(--line);
  }
</style>
