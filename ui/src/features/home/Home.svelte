<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import type { Overview } from '../../api/types';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Notes from '../../components/Notes.svelte';
  import Page from '../../components/Page.svelte';
  import { count, number } from '../../format';
  import { hosting } from '../../state/hosting.svelte';
  import { session, type Modal, type Screen } from '../../state/session.svelte';
  import type { TraceTab } from '../../state/traces.svelte';
  import EditedVariables from '../codebook/EditedVariables.svelte';
  import AdoptJury from '../jury/AdoptJury.svelte';
  import SetProblemsApart from '../traces/SetProblemsApart.svelte';

  let { study }: { study: Overview } = $props();

  const variables = $derived(study.codebook.variables.map(({ id }) => id));
  const others = $derived(
    study.coders.filter(({ origin, kind }) => origin === 'imported' || kind === 'human').map(({ name }) => name),
  );
  const decided = $derived(variables.length ? Math.min(...study.decided) : 0);
  const complete = $derived(decided > 0 && decided === study.sample);

  const open = (screen: Screen) => (): void => void (session.screen = screen);
  const ask = (modal: Modal) => (): void => void (session.modal = modal);

  const openTraces = (tab: TraceTab) => (): void => void ([session.screen, session.traces.tab] = ['traces', tab]);

  interface Step {
    title: string;
    text: string;
    done?: boolean;
    optional?: boolean;
    blocked?: boolean;
    action: string;
    go: () => void;
    instead?: { action: string; go: () => void };
  }

  const withTraces: Step[] = $derived([
    {
      title: 'Bring your traces',
      done: true,
      text: `${count(study.traces, 'trace')} of reasoning, step by step.`,
      action: 'Import more',
      go: ask('import traces'),
      instead: study.items ? undefined : { action: 'Import texts', go: ask('import items') },
    },
    {
      title: 'Rate some steps yourself',
      optional: true,
      text: 'Mark steps as correct or wrong by key, before you see what the jury found.',
      action: 'Read the traces',
      go: openTraces('read'),
    },
    {
      title: 'Have a jury find the defects',
      done: study.traces_judged,
      text: 'Local models read each trace, quote what went wrong, and debate where they differ.',
      action: 'Choose jurors',
      go: openTraces('judge'),
    },
    {
      title: 'Read the scores',
      text: 'See how well the jury matches people’s ratings, and at what cost.',
      action: 'See the scores',
      go: openTraces('scores'),
    },
  ]);
  const corpusStep: Step = $derived({
    title: 'Label the whole corpus',
    optional: true,
    done: study.corpus_labelled,
    blocked: !complete,
    text: study.corpus_labelled
      ? `All ${count(study.items, 'item')} are labelled.`
      : study.corpus_unlabelled
        ? `${count(study.corpus_unlabelled, 'decision')} outside the sample got no label, since every vote failed.`
        : `If the results are good enough, label the other ${count(study.items - study.sample, 'item')} with far fewer calls.`,
    action: study.corpus_unlabelled ? 'Retry them' : 'Compare the ways',
    go: open('jury'),
  });
  const withCodebook: Step[] = $derived([
    {
      title: 'Bring your texts',
      done: study.items > 0,
      text: study.items
        ? `${count(study.items, 'item')}, with ${number(study.sample)} in the sample that the jury labels.`
        : 'A spreadsheet with one text in each row, a folder of texts, or another tool’s export.',
      action: study.items ? 'See the items' : 'Import texts',
      go: study.items ? open('items') : ask('import items'),
      instead: study.items ? undefined : { action: 'Import traces', go: ask('import traces') },
    },
    {
      title: 'Write the codebook',
      done: variables.length > 0,
      text: variables.length
        ? `${count(variables.length, 'variable')}: ${variables.join(', ')}.`
        : 'The questions to ask of each text, and what each answer means.',
      action: variables.length ? 'Edit the codebook' : 'Write the codebook',
      go: open('codebook'),
    },
    {
      title: 'Label some yourself',
      optional: true,
      done: others.length > 0,
      blocked: !study.items || !variables.length,
      text: others.length
        ? `Labels by ${others.length > 4 ? count(others.length, 'coder') : others.join(', ')}.`
        : 'By key or thinking aloud. With your labels, Moot can tell you how often the jury is right.',
      action: 'Open the desk',
      go: open('label'),
      instead: { action: 'Import labels', go: ask('import labels') },
    },
    {
      title: 'Run the jury',
      done: complete,
      text: decided
        ? `${number(decided)} of ${count(study.sample, 'item')} decided by ${study.jury.join(', ')}.`
        : 'Local models vote with evidence, and deliberate where they differ.',
      action: study.running ? 'Watch the run' : study.settings.jury.members.length ? 'Open the jury' : 'Choose members',
      go: open('jury'),
    },
    {
      title: 'Review what the jury left open',
      optional: true,
      done: decided > 0 && !study.to_review,
      blocked: decided === 0,
      text: study.to_review
        ? `${count(study.to_review, 'decision')} to make or to audit.`
        : 'You or a larger model decide where there is no majority, and check some unanimous decisions.',
      action: 'Review',
      go: open('review'),
    },
    {
      title: 'Read the results',
      done: false,
      blocked: decided === 0,
      text: 'See how well the jury did, read its evidence, and export the labels.',
      action: 'See the results',
      go: open('results'),
    },
    ...(study.items > study.sample ? [corpusStep] : []),
  ]);
  const packCoder = $derived(hosting.team?.pack_coder);
  const assignment = $derived(hosting.team?.coders.find(({ name }) => name === packCoder));
  const withPack: Step[] = $derived([
    {
      title: 'Label your items',
      done: !!assignment && assignment.finished === assignment.assigned,
      text: `This study is a pack for ${packCoder}, with ${number(assignment?.finished ?? 0)} of ${count(study.items, 'item')} labelled.`,
      action: 'Open the desk',
      go: open('label'),
    },
    {
      title: 'Send your labels back',
      text: 'Export a pack of your labels and transcripts, without audio, for whoever sent you the items.',
      action: 'Export your labels',
      go: ask('send labels'),
      instead: { action: 'Add a newer pack', go: ask('import pack') },
    },
  ]);
  const steps = $derived(
    packCoder ? withPack : study.traces && !(variables.length && study.items) ? withTraces : withCodebook,
  );
  const next = $derived(steps.find(({ done, optional }) => !done && !optional));

  $effect(() => {
    if (packCoder && session.revision) void hosting.loadTeam();
  });
</script>

<Page title={study.name} lead={session.dir}>
  {#snippet actions()}
    {#if study.coders.length}<button class="button" onclick={open('coders')}>Coders</button>{/if}
    {#if study.items || study.traces}<button class="button" onclick={ask('backup')}>Back up</button>{/if}
  {/snippet}

  <ErrorNotice error={study.sample_problem} />
  <Notes notes={study.notes}><AdoptJury /><SetProblemsApart /></Notes>
  <EditedVariables {study} />
  <ol class="card">
    {#each steps as step, index (step.title)}
      <li class="row" aria-current={step === next && 'step'}>
        <span class={['circle', { pending: !step.done }]} style:--size="32px">
          {#if step.done}<Check size={16} aria-label="Done" />{:else}{index + 1}{/if}
        </span>
        <div class="grow">
          <h2>
            {step.title}
            {#if step.optional && !step.done}<span class="tag">optional</span>{/if}
          </h2>
          <p class="muted two-lines">{step.text}</p>
        </div>
        {#if step.instead}
          <button class="link" disabled={step.blocked && !study.items} onclick={step.instead.go}>
            {step.instead.action}
          </button>
        {/if}
        <button class={['button', { primary: step === next }]} disabled={step.blocked} onclick={step.go}>
          {step.action}
        </button>
      </li>
    {/each}
  </ol>
</Page>

<style>
  ol {
    padding-block: 2px;
  }
  li {
    gap: 16px;
    padding: 20px 0;
  }
  li + li {
    border-top: 1px solid var(--line);
  }
  .pending {
    border: 1.5px solid var(--line-strong);
    background: none;
    color: var(--muted);
  }
  [aria-current='step'] .pending {
    border-color: var(--accent);
    color: var(--accent);
  }
  li .button {
    width: 170px;
  }
</style>
