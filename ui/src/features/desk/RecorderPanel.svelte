<script lang="ts">
  import Mic from '@lucide/svelte/icons/mic';
  import Settings from '@lucide/svelte/icons/settings-2';
  import Square from '@lucide/svelte/icons/square';
  import Trash from '@lucide/svelte/icons/trash-2';
  import type { DeskView } from '../../api/types';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Notice from '../../components/Notice.svelte';
  import ProgressBar from '../../components/ProgressBar.svelte';
  import ValueChips from '../../components/ValueChips.svelte';
  import { bytes } from '../../format';
  import { Query } from '../../state/query.svelte';
  import { session } from '../../state/session.svelte';
  import EraseRecordings from '../thinkaloud/EraseRecordings.svelte';
  import { player } from '../thinkaloud/player.svelte';
  import SetupDialog from '../thinkaloud/SetupDialog.svelte';
  import Transcript from '../thinkaloud/Transcript.svelte';
  import { desk } from './desk.svelte';
  import LevelMeter from './LevelMeter.svelte';

  let { view }: { view: DeskView } = $props();
  let dialog = $state<'setup' | 'erase item' | 'erase all'>();

  const setup = new Query(() => (void desk.starting.running, session.call('speech_setup', null)));
  const { recorder, recording } = $derived(desk);
  const heard = $derived(view.heard);
  const heardVariable = $derived(heard && desk.codebook?.variables[heard.variable]);
  const said = $derived(view.item?.recording);
  const example = $derived(setup.value?.phrases[0]?.say.replace(/\bX\b/, '…'));

  const refresh = () => desk.act({ act: 'look' });
  const stop = () => (recording ? desk.record(false) : Promise.resolve());

  function toggle() {
    player.stop();
    void desk.record(!recording);
  }
</script>

<section class={['card stack', { recording }]} aria-label="Thinking aloud">
  {#if desk.starting.running && desk.starting.progress?.step}
    <ProgressBar job={desk.starting} title="Speech model" />
  {:else}
    <div class="row">
      <button class="button toggle" disabled={desk.starting.running} onclick={toggle}>
        {#if recording}<Square size={12} fill="currentColor" />Stop{:else}<Mic size={16} />Think aloud{/if}
        <kbd>R</kbd>
      </button>
      {#if recording}<strong role="status">Recording</strong><LevelMeter peak={recorder?.peak ?? 0} />{/if}
      <span class="grow muted small two-lines">
        {#if recorder && recorder.waiting > (recording ? 2 : 0)}
          Transcribing. {recorder.waiting > 2 ? `${recorder.waiting} pieces are waiting, and none is lost.` : ''}
        {:else if recording}
          {example ? `Say “${example}” to confirm.` : ''}
        {:else if setup.value?.download}
          The first time, Moot fetches a speech model ({bytes(setup.value.download)}). Sound stays on this machine.
        {:else if !said}
          Say what you think as you read. Sound stays on this machine.
        {/if}
      </span>
      {#if said}
        <button
          class="icon-button"
          aria-label="Erase this item’s recording"
          title="Erase this item’s recording"
          onclick={() => (dialog = 'erase item')}
        >
          <Trash size={16} />
        </button>
      {/if}
      <button
        class="icon-button"
        aria-label="Microphone and speech settings"
        title="Microphone and speech settings"
        onclick={() => stop().then(() => (dialog = 'setup'))}
      >
        <Settings size={16} />
      </button>
    </div>
  {/if}
  <ErrorNotice error={desk.starting.error ?? recorder?.problem ?? setup.error} />
  {#if recorder?.silent}
    <Notice>
      The microphone delivers no sound. Check that it is not muted and that Moot may use it, or choose another.
    </Notice>
  {/if}
  {#if said && (!recording || said.signals.words)}
    <Transcript recording={said} live={recording} changed={refresh} beforePlaying={stop} />
  {/if}
  <div role="status" class={{ unseen: !heard }}>
    {#if heard && heardVariable}
      <div class="row heard">
        <span class="cut">{heard.said ? `Heard “${heard.said}”` : 'That was no confirmation after all'}</span>
        <ValueChips variable={heardVariable} value={heard.value} />
        <span class="grow muted small cut">{heard.item === view.item?.id ? '' : `for item ${heard.item}`}</span>
        <button class="link" onclick={() => desk.act({ act: 'undo' })}>Undo <kbd>U</kbd></button>
      </div>
    {/if}
  </div>
</section>

{#if dialog === 'setup' && setup.value}
  <SetupDialog
    setup={setup.value}
    eraseAll={() => (dialog = 'erase all')}
    close={() => dialog === 'setup' && (dialog = undefined)}
  />
{:else if dialog?.startsWith('erase')}
  <EraseRecordings
    coder={session.person}
    item={dialog === 'erase item' ? (view.item?.id ?? '') : null}
    erased={refresh}
    close={() => (dialog = undefined)}
  />
{/if}

<style>
  section {
    position: relative;
    flex: none;
    gap: 10px;
    padding: 12px 14px;
  }
  .recording {
    border-color: var(--bad);
  }
  .row {
    gap: 10px;
  }
  .toggle {
    padding-right: 8px;
  }
  strong {
    color: var(--bad);
  }
  strong::before {
    content: '● ' / '';
  }
  .heard {
    padding: 5px 10px;
    border-radius: var(--radius);
    background: var(--accent-soft);
  }
  .heard > :global(.chip),
  .link {
    flex: none;
  }
</style>
