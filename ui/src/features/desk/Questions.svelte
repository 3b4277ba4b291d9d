<script lang="ts">
  import type { Codebook, DeskItem, Value } from '../../api/types';
  import ValueChips from '../../components/ValueChips.svelte';
  import Candidates from '../review/Candidates.svelte';
  import Choices from './Choices.svelte';
  import { desk } from './desk.svelte';

  let { codebook, item, focus }: { codebook: Codebook; item: DeskItem; focus: number } = $props();

  const key = $derived(item.key);

  const choose = (shown: DeskItem, index: number, value: Value) => desk.act(() => desk.choose(shown, index, value));

  /** On a phone the whole page would scroll, and take the start of the item out of sight. */
  function bringIntoView(open: HTMLElement) {
    const list = open.parentElement;
    if (list && list.scrollHeight > list.clientHeight) open.scrollIntoView({ block: 'nearest' });
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) void desk.enter();
  }
</script>

<div class="stack questions">
  {#if codebook.instructions}<p class="muted small instructions">{codebook.instructions}</p>{/if}
  {#each codebook.variables as variable, index (variable.id)}
    {const value = $derived(item.answers[index]?.value ?? null)}
    {const request = $derived(item.answers[index]?.request)}
    {#if index === focus}
      <section class="stack" aria-label={variable.question} {@attach bringIntoView}>
        <h2>{variable.question}</h2>
        {#if request?.ruled_by}<p class="muted small">Ruled by {request.ruled_by[0]}. {request.ruled_by[1]}</p>{/if}
        {#if request?.task === 'audit'}
          <p>
            All members said <ValueChips {variable} value={request.candidates[0]?.value ?? null} />. Keep that if it is
            right, or give the right answer.
          </p>
        {:else if request}
          <p>The members have no majority. Pick the answer that fits best.</p>
        {/if}
        {#if request?.task === 'decide'}
          <Candidates {variable} {item} {index} {request} />
        {:else if variable.type === 'text'}
          {#key key}
            <textarea
              name="answer"
              rows="3"
              placeholder="Type the answer"
              aria-label={variable.question}
              bind:value={() => String(desk.answer(item, index) ?? ''), (text) => desk.draft(item, index, text)}
              {onkeydown}
              {@attach (field) => field.focus()}></textarea>
          {/key}
        {:else}
          {#key key}<Choices
              {variable}
              chosen={desk.answer(item, index)}
              choose={(value) => choose(item, index, value)}
            />{/key}
        {/if}
        {#if request ? request.task === 'audit' : variable.type === 'text' || variable.type === 'multiple'}
          {const isEmpty = $derived(!String(desk.answer(item, index) ?? ''))}
          {const isKept = $derived(
            String([desk.answer(item, index)].flat().sort()) === String(request?.candidates[0]?.value),
          )}
          <button class="button" onclick={desk.enter}>
            {request ? (isKept ? 'Keep this answer' : 'Save this correction') : isEmpty ? 'None' : 'Done'}
            <kbd>Enter</kbd>
          </button>
        {/if}
      </section>
    {:else if request || !desk.reviewing}
      <button class="row wrap other" onclick={() => desk.act({ act: 'focus', item: key, variable: index })}>
        <span class="grow muted">{variable.question}</span>
        {#if value !== null}<ValueChips {variable} {value} />{/if}
      </button>
    {/if}
  {/each}
</div>

<style>
  .questions {
    gap: 8px;
    margin: -3px -14px -3px -3px;
    padding: 3px 14px 24px 3px;
    overflow-y: auto;
    mask-image: linear-gradient(to top, transparent, black 24px);
  }
  .questions > * {
    flex: none;
  }
  .instructions {
    max-height: 8em;
    overflow-y: auto;
    white-space: pre-wrap;
  }
  section {
    gap: 8px;
    padding-block: 4px 8px;
  }
  h2 {
    font: 600 18px/1.3 var(--serif);
  }
  .other {
    padding: 8px 12px;
    border-radius: var(--radius);
    background: var(--hover);
  }
  .other .grow {
    min-width: 50%;
  }
  @media (width < 760px) {
    .questions {
      margin: 0;
      padding: 0;
      overflow: visible;
      mask-image: none;
    }
    .other {
      min-height: 44px;
    }
  }
</style>
