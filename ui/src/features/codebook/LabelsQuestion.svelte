<script lang="ts">
  import type { Variable } from '../../api/types';
  import { choices } from '../../categories';
  import Notice from '../../components/Notice.svelte';
  import { Query } from '../../state/query.svelte';
  import { session } from '../../state/session.svelte';

  interface Props {
    variable: Variable;
    who: string;
    answer: (holds: boolean, renames: Record<string, string>) => void;
  }
  let { variable, who, answer }: Props = $props();

  const lost = new Query(() => session.call('lost_values', variable.id));
  const chosen = $state<Record<string, string>>({});
  const renames = $derived(Object.fromEntries(Object.entries(chosen).filter(([, value]) => value)));
</script>

<Notice>
  <div class="stack" {@attach (question) => question.scrollIntoView({ block: 'center' })}>
    <p>
      <strong>{variable.id}</strong> was edited after {who} labelled by it. Do those labels still hold? Until you say, they
      are set aside.
    </p>
    {#each lost.value ?? [] as old (old)}
      <label class="row">
        “{old}” is no longer a category. It is now
        <select bind:value={() => chosen[old] ?? '', (value) => (chosen[old] = value)}>
          <option value="">gone, and its labels are outdated</option>
          {#each choices(variable) as { value, name } (value)}<option {value}>{name}</option>{/each}
        </select>
      </label>
    {/each}
    <div class="row">
      <button type="button" class="button" onclick={() => answer(true, renames)}>They still hold</button>
      <button type="button" class="button" onclick={() => answer(false, {})}>They are outdated</button>
    </div>
  </div>
</Notice>
