<script lang="ts">
  import type { Variable } from '../../api/types';
  import { choices } from '../../categories';
  import Notice from '../../components/Notice.svelte';
  import Option from '../../components/Option.svelte';
  import type { AnswerForm } from './answer.svelte';
  import { hasCategories } from './draft.svelte';
  import { labellers, TYPES } from './words';

  interface Props {
    form: AnswerForm;
    variable: Variable;
    /** The variable before the edit, where it is known. */
    earlier: Variable | undefined;
  }
  let { form = $bindable(), variable, earlier }: Props = $props();

  const group = $props.id();
  const targets = $derived(choices(variable));
  const hasMoved = $derived(form.edited.values.some(([old, now]) => old !== now));
</script>

<fieldset class="stack" aria-label="Labels of {variable.id}">
  <p><strong>{variable.id}</strong> has labels by {labellers(form.edited)} under its earlier wording.</p>
  {#if earlier && earlier.type !== variable.type}
    <Notice>
      Its answer changes from “{TYPES[earlier.type].name}” to “{TYPES[variable.type].name}”.
      {#if hasCategories(earlier) && !hasCategories(variable)}Its categories and their definitions are dropped.{/if}
    </Notice>
  {/if}
  <Option
    {group}
    value="spelling"
    bind:chosen={form.choice}
    title="Only the spelling changed"
    text="Labels, votes and rulings all stay, and no model is asked again."
  />
  <Option
    {group}
    value="holds"
    bind:chosen={form.choice}
    title="Labels still hold"
    text="People’s labels stay. Votes and rulings stand until the next run asks again."
  />
  <Option
    {group}
    value="aside"
    bind:chosen={form.choice}
    title="Set them aside"
    text="The meaning changed. They leave the results, but are not deleted."
  />
  {#if form.choice !== 'aside' && form.pairs.length && targets.length}
    <details open={hasMoved || form.edited.is_ambiguous}>
      <summary>What each earlier value has become</summary>
      <div class="pairs">
        {#each form.pairs as pair (pair.old)}
          <span class="cut" title={pair.old}>{pair.old}</span>
          <span class="muted" aria-hidden="true">→</span>
          <select aria-label="“{pair.old}” is now" bind:value={pair.now}>
            {#each targets as { value, name } (value)}<option value={String(value)}>
                {typeof value === 'string' && value !== name ? `${value} (${name})` : name}
              </option>{/each}
            <option value="">Gone: no label keeps it</option>
          </select>
        {/each}
      </div>
    </details>
  {/if}
  {#if form.choice !== 'aside' && form.edited.is_ambiguous}
    <label class="row check">
      <input type="checkbox" bind:checked={form.isChecked} />
      I have checked these, since some values now stand for other categories
    </label>
  {/if}
</fieldset>

<style>
  fieldset {
    gap: 10px;
  }
  fieldset:not(:first-child) {
    padding-top: 14px;
    border-top: 1px solid var(--line);
  }
  .pairs {
    display: grid;
    grid-template-columns: fit-content(45%) auto minmax(0, 1fr);
    align-items: center;
    gap: 4px 12px;
    margin: 6px 0 0 28px;
  }
  .pairs select {
    min-height: 30px;
    padding-block: 2px;
  }
  .check {
    gap: 12px;
    color: var(--warn);
    font-size: 13px;
  }
</style>
