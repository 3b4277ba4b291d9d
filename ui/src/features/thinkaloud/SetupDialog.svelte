<script lang="ts">
  import { untrack } from 'svelte';
  import { call } from '../../api/client';
  import type { SpeechSetup } from '../../api/types';
  import JobDialog from '../../components/JobDialog.svelte';
  import { listed } from '../../format';
  import { Job } from '../../state/job.svelte';
  import { Query } from '../../state/query.svelte';
  import { session } from '../../state/session.svelte';

  let { setup, eraseAll, close }: { setup: SpeechSetup; eraseAll: () => void; close: () => void } = $props();
  const before = untrack(() => setup);
  let settings = $state(structuredClone(before.settings));
  let microphone = $state(before.microphone);
  let lists = $state({ fillers: before.settings.fillers.join(', '), hedges: before.settings.hedges.join(', ') });
  const job = new Job();

  const microphones = new Query(() => call('microphones', null), { followsStudy: false });

  async function submit() {
    const words = { fillers: listed(lists.fillers), hedges: listed(lists.hedges), phrases: settings.phrases || null };
    if (await session.change(job, 'save_speech_setup', { settings: { ...settings, ...words }, microphone })) close();
  }
</script>

<JobDialog title="Thinking aloud" verb="Save" {job} {close} {submit}>
  <label class="field">
    <span>Microphone</span>
    <select bind:value={microphone}>
      <option value={null}>The system’s default</option>
      {#each microphones.value ?? [] as [id, name], index (index)}<option value={id}>{name}</option>{/each}
      {#if before.microphone && !microphones.value?.some(([id]) => id === before.microphone)}
        <option value={before.microphone}>{before.microphone} (not found)</option>
      {/if}
    </select>
  </label>
  <div class="fields">
    <label class="field">
      <span>Speech model</span>
      <select bind:value={settings.model}>
        {#each new Set([...before.models, before.settings.model]) as name (name)}<option>{name}</option>{/each}
      </select>
    </label>
    <label class="field"><span>Spoken language</span><input bind:value={settings.language} required /></label>
  </div>
  <p class="muted small">
    tiny is the quickest, and base makes fewer mistakes. A model without “.en” knows other languages, such as de or fr,
    which need a language file to confirm labels by voice. Add a model of your own from its folder under Models.
  </p>
  <label class="row">
    <input type="checkbox" bind:checked={settings.keep_audio} />Keep the sound of new recordings once it is transcribed
  </label>
  {#if before.synced}
    <label class="row">
      <input type="checkbox" bind:checked={settings.audio_in_folder} />Keep new sound in the study’s folder
    </label>
    <p class="muted small">
      This folder is synced, so sound in it is copied to other computers. Otherwise it stays on this one.
    </p>
  {/if}
  <details>
    <summary>What counts as hesitation, and your own phrases</summary>
    <div class="stack">
      <label class="field"><span>Fillers</span><input bind:value={lists.fillers} /></label>
      <label class="field"><span>Hedges</span><input bind:value={lists.hedges} /></label>
      <div class="fields">
        <label class="field">
          <span>A silence is over (seconds)</span>
          <input type="number" min="0.6" max="600" step="0.1" bind:value={settings.silence} required />
        </label>
        <label class="field">
          <span>Language file</span><input bind:value={settings.phrases} placeholder="phrases.yaml" />
        </label>
      </div>
    </div>
  </details>
  {#snippet aside()}<button type="button" class="link grow" onclick={eraseAll}>
      Erase all my recordings…
    </button>{/snippet}
</JobDialog>

<style>
  details .stack {
    margin-top: 10px;
  }
</style>
