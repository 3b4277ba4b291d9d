<script lang="ts">
  import { onMount } from 'svelte';
  import type { Pile } from '../../api/types';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import { number } from '../../format';
  import { session } from '../../state/session.svelte';
  import EditedVariables from '../codebook/EditedVariables.svelte';
  import { player } from '../thinkaloud/player.svelte';
  import { desk } from './desk.svelte';
  import EndOfPile from './EndOfPile.svelte';
  import HelpSheet from './HelpSheet.svelte';
  import ItemCard from './ItemCard.svelte';
  import { keyed } from './keys';
  import Questions from './Questions.svelte';
  import RecorderPanel from './RecorderPanel.svelte';
  import { neighbour } from './sentences';

  const PILES: Record<Pile, string> = {
    sample: 'The sample',
    all: 'All items',
    flagged: 'Flagged',
    skipped: 'Skipped',
  };

  let helping = $state(false);
  let root: HTMLElement;
  const view = $derived(desk.view);

  onMount(() => {
    void desk.open();
    return () => {
      player.stop();
      void desk.close().then(session.refresh);
    };
  });

  const field = (name: string) => () => root.querySelector<HTMLElement>(`[name=${name}]`)?.focus();
  const undo = () => desk.act({ act: 'undo' });
  const turn = (by: number) => () =>
    desk.act(({ key, answers }, focus) =>
      answers[focus + by] ? { act: 'focus', item: key, variable: focus + by } : undefined,
    );
  const step = (forward: boolean) => () =>
    desk.act(({ key, text, answers }, variable) => {
      return {
        act: 'evidence',
        item: key,
        variable,
        span: neighbour(text, answers[variable]?.evidence ?? null, forward),
      };
    });

  const COMMANDS: Record<string, (() => unknown) | undefined> = {
    arrowleft: () => desk.act({ act: 'back' }),
    arrowright: () => desk.act({ act: 'forward' }),
    arrowup: turn(-1),
    arrowdown: turn(1),
    enter: desk.enter,
    backspace: undo,
    u: undo,
    s: desk.skip,
    f: desk.flag,
    t: field('note'),
    '/': field('find'),
    ',': step(false),
    '.': step(true),
    r: () => desk.starting.running || (player.stop(), desk.record(!desk.recording)),
    p: () => root.querySelector<HTMLElement>('[name=play]')?.click(),
    '?': () => (helping = true),
  };

  function onkeydown(event: KeyboardEvent) {
    const [key, target] = [event.key.toLowerCase(), event.target as HTMLElement];
    if (document.querySelector('dialog[open]') || event.isComposing) return;
    if (target.matches('input, textarea, select')) return void (key === 'escape' && target.blur());
    if (event.ctrlKey || event.metaKey || event.altKey) return void (key === 'z' && !event.altKey && undo());
    if (key === 'enter' && target.matches('button, summary')) return;
    if (!COMMANDS[key] && !/^[a-z0-9]$/.test(key)) return;
    event.preventDefault();
    // A key that is held down must not label items that nobody has read.
    if (event.repeat && !key.startsWith('arrow')) return;
    if (COMMANDS[key]) return void COMMANDS[key]();
    void desk.act((item, focus) => {
      const chosen = desk.variable && keyed(desk.variable).find((choice) => choice.key === key);
      return chosen && desk.choose(item, focus, chosen.value);
    });
  }

  /** A button that kept the focus after a click would take the next Enter. */
  function onmousedown(event: MouseEvent) {
    if (!(event.target as Element).closest('.desk button:not(dialog *)')) return;
    event.preventDefault();
    (document.activeElement as HTMLElement | null)?.blur();
  }

  function choosePile({ currentTarget }: { currentTarget: HTMLSelectElement }) {
    currentTarget.blur();
    void desk.open(currentTarget.value as Pile);
  }
</script>

<svelte:window {onkeydown} {onmousedown} />

<div class="stack desk" bind:this={root}>
  <header class="row">
    <h1>Label</h1>
    {#if view}
      <select aria-label="Which items" value={view.pile} onchange={choosePile}>
        {#each Object.entries(PILES) as [value, name] (value)}<option {value}>{name}</option>{/each}
      </select>
      <span class="grow"></span>
      <span class="muted tally">{number(view.finished)} of {number(view.total)} labelled by {session.person}</span>
      <span class="bar"><span style:width="{(100 * view.finished) / (view.total || 1)}%"></span></span>
      <button class="button" onclick={() => (helping = true)}>Keys and phrases <kbd>?</kbd></button>
    {/if}
  </header>
  {#if session.overview}<EditedVariables study={session.overview} />{/if}
  <ErrorNotice error={desk.error} retry={view ? undefined : () => desk.open()} />
  {#if view && desk.codebook}
    <div class={['panes', { ended: !view.item }]}>
      <div class="stack">
        {#if view.item}<ItemCard {view} item={view.item} />{:else}<EndOfPile {view} />{/if}
        <RecorderPanel {view} />
      </div>
      {#if view.item}<Questions codebook={desk.codebook} item={view.item} focus={view.focus} />{/if}
    </div>
  {/if}
</div>

{#if helping}<HelpSheet close={() => (helping = false)} />{/if}

<style>
  .desk {
    max-width: 1400px;
    height: 100%;
    margin: 0 auto;
    padding: 20px 28px;
  }
  header {
    gap: 14px;
  }
  .tally {
    font-variant-numeric: tabular-nums;
  }
  .bar {
    width: 110px;
    height: 6px;
    overflow: hidden;
    border-radius: 3px;
    background: var(--line);
  }
  .bar span {
    display: block;
    height: 100%;
    background: var(--accent);
  }
  .panes {
    display: grid;
    flex: 1;
    grid-template: minmax(0, 1fr) / minmax(0, 1fr) clamp(300px, 34%, 420px);
    gap: 20px;
    min-height: 0;
  }
  .ended {
    grid-template-columns: minmax(0, 1fr);
  }
</style>
