<script lang="ts">
  import Search from '@lucide/svelte/icons/search';
  import type { Overview } from '../../api/types';
  import AskToReveal from '../../components/AskToReveal.svelte';
  import Empty from '../../components/Empty.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import Page from '../../components/Page.svelte';
  import VariablePicker from '../../components/VariablePicker.svelte';
  import { count } from '../../format';
  import { PagedQuery, Query } from '../../state/query.svelte';
  import { NO_FILTER, session } from '../../state/session.svelte';
  import NotRunYet from '../jury/NotRunYet.svelte';
  import CaseView from './CaseView.svelte';
  import DecisionList from './DecisionList.svelte';
  import Filters from './Filters.svelte';

  let { study }: { study: Overview } = $props();
  let chosen = $state<number>();

  const variable = $derived(session.variable);
  const decided = $derived(variable && study.decided[study.codebook.variables.indexOf(variable)]);
  const decisions = new PagedQuery(
    () => ({
      ...session.filter,
      among: session.filter.among?.items ?? null,
      variable: variable?.id ?? '',
      reveal: session.reveal,
    }),
    (filter, after) => session.call('list_decisions', { ...filter, after }),
  );
  const selected = $derived(
    (decisions.value?.rows.find(({ item }) => item === chosen) ?? decisions.value?.rows[0])?.item,
  );
  const opened = new Query(() =>
    selected && variable
      ? session.call('case', { item: selected, variable: variable.id, reveal: session.reveal })
      : undefined,
  );
</script>

<Page title="Decisions" lead={variable?.question} full>
  {#snippet actions()}
    <VariablePicker />
    {#if decided}<button class="button" onclick={() => (session.modal = 'export')}>Export</button>{/if}
  {/snippet}

  {#if !variable || !(decided || session.filter.among)}
    <NotRunYet {study} />
  {:else if decisions.error?.code === 'needs_consent'}
    <AskToReveal error={decisions.error} />
  {:else}
    <Filters {variable} />
    <Loaded query={decisions}>
      {#snippet children({ rows, next, total })}
        {#if rows.length}
          <DecisionList
            {variable}
            {rows}
            {selected}
            select={(item) => (chosen = item)}
            tally={(total === null && next !== null ? 'The first ' : '') +
              count(total ?? rows.length, session.filter.among ? 'item' : 'decision')}
            more={next === null ? undefined : decisions.more}
          >
            {#key opened.value?.id}
              <div class="case">
                <Loaded query={opened}>{#snippet children(item)}<CaseView {item} {variable} />{/snippet}</Loaded>
              </div>
            {/key}
          </DecisionList>
        {:else}
          <Empty icon={Search} title="No decision matches" text="Nothing passes all of these filters.">
            <button class="button" onclick={() => (session.filter = NO_FILTER)}>Clear the filters</button>
          </Empty>
        {/if}
      {/snippet}
    </Loaded>
  {/if}
</Page>

<style>
  .case {
    position: relative;
    padding: 20px 26px;
    overflow-y: auto;
  }
</style>
