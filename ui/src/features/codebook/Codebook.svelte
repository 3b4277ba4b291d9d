<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import { untrack } from 'svelte';
  import type { Overview, Variable } from '../../api/types';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import GrowingText from '../../components/GrowingText.svelte';
  import ListButtons from '../../components/ListButtons.svelte';
  import Notes from '../../components/Notes.svelte';
  import Page from '../../components/Page.svelte';
  import { Job } from '../../state/job.svelte';
  import { Query } from '../../state/query.svelte';
  import { session } from '../../state/session.svelte';
  import { saveCodebook } from './carryover';
  import { draft } from './draft.svelte';
  import EditedVariables from './EditedVariables.svelte';
  import ExportCodebook from './ExportCodebook.svelte';
  import MergeDialog from './MergeDialog.svelte';
  import RoomSuggestion from './RoomSuggestion.svelte';
  import VariableCard from './VariableCard.svelte';

  let { study }: { study: Overview } = $props();
  let exporting = $state(false);
  let merging = $state.raw<Variable>();
  let isSaving = $state(false);
  const saving = new Job();

  $effect.pre(() => {
    const saved = study.codebook;
    untrack(() => draft.follow(saved));
  });

  const columns = new Query(() => session.call('label_columns', null), { followsStudy: false });
  const offers = $derived(
    columns.value?.filter(({ name }) => !draft.form.variables.some(({ id }) => id === name)) ?? [],
  );

  const suggestedAt = $derived(draft.form.variables.findIndex(({ id }) => id === draft.suggestion?.variable));

  async function save() {
    if (!draft.changed || isSaving) return;
    isSaving = true;
    if (await saveCodebook(saving, draft.before, draft.after)) discard();
    isSaving = false;
  }

  function discard() {
    draft.begin(study.codebook);
    saving.error = undefined;
  }
</script>

<svelte:window onkeydown={(event) => (event.ctrlKey || event.metaKey) && event.key === 's' && save()} />

<Page title="Codebook" lead="The questions to ask of each text, and what each answer means.">
  {#snippet actions()}
    <button class="button" onclick={() => (session.modal = 'load codebook')}>Load from a file</button>
    {#if study.codebook.variables.length}
      <button class="button" disabled={draft.changed} onclick={() => (exporting = true)}>Export</button>
    {/if}
  {/snippet}

  <EditedVariables {study} answered />
  <Notes notes={[...study.notes, ...draft.notes]} />
  {#if draft.suggestion && suggestedAt < 0}<RoomSuggestion suggestion={draft.suggestion} />{/if}
  <div class="about">
    <label class="field"><span>Study</span><input bind:value={draft.form.name} /></label>
    <label class="field">
      <span>Instructions for every variable</span>
      <GrowingText
        label="Instructions"
        bind:value={draft.form.instructions}
        placeholder="Judge only by what the text says."
      />
    </label>
  </div>

  {#each draft.form.variables as variable, index (variable)}
    {#if draft.suggestion && suggestedAt === index}<RoomSuggestion suggestion={draft.suggestion} />{/if}
    <VariableCard
      bind:variable={() => variable, () => {}}
      merge={draft.changed ? undefined : () => (merging = study.codebook.variables[index])}
    >
      <ListButtons
        list={draft.form.variables}
        {index}
        name="variable {variable.id}"
        change={(all) => (draft.form.variables = all)}
      />
    </VariableCard>
  {/each}

  <div class="row wrap">
    <button class={['button', { primary: !draft.form.variables.length }]} onclick={() => draft.addVariable()}>
      <Plus size={16} />Add a variable
    </button>
    {#each offers.slice(0, 4) as { name, values } (name)}
      <button class="button" title={values.join(', ')} onclick={() => draft.addVariable(name, values)}>
        <Plus size={16} />From the column “{name}”
      </button>
    {/each}
  </div>

  {#if draft.changed}
    <footer class="card stack">
      <ErrorNotice error={saving.error} />
      <div class="row">
        <p class="grow muted">
          {study.last_run
            ? 'The next run asks again only about the variables whose meaning you changed.'
            : 'Unsaved changes.'}
        </p>
        <button class="button" onclick={discard}>Discard changes</button>
        <button class="button primary" disabled={isSaving} onclick={save}>Save codebook</button>
      </div>
    </footer>
  {/if}
</Page>

{#if merging}<MergeDialog variable={merging} close={() => (merging = undefined)} />{/if}
{#if exporting}<ExportCodebook close={() => (exporting = false)} />{/if}

<style>
  .about {
    display: grid;
    grid-template-columns: 280px 1fr;
    align-items: start;
    gap: 12px;
  }
  footer {
    position: sticky;
    bottom: 12px;
    padding: 10px 12px 10px 20px;
    border-color: var(--accent);
  }
</style>
