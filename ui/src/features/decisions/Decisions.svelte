<script lang="ts">
  import Search from '@lucide/svelte/icons/search';
  import type { Overview } from '../../api/types';
  import AskToReveal from '../../components/AskToReveal.svelte';
  import Empty from '../../components/Empty.svelte';
  import ListAndDetail from '../../components/ListAndDetail.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import Page from '../../components/Page.svelte';
  import ValueChips from '../../components/ValueChips.svelte';
  import VariablePicker from '../../components/VariablePicker.svelte';
  import { count, STAGES } from '../../format';
  import { dispatch } from '../../keyboard';
  import { PagedQuery, Query } from '../../state/query.svelte';
  import { NO_FILTER, session } from '../../state/session.svelte';
  import NotRunYet from '../jury/NotRunYet.svelte';
  import DecisionDetail from './DecisionDetail.svelte';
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

  const move = (by: number) => () => (chosen = decisions.stepFrom(({ item }) => item === selected, by)?.item ?? chosen);
  const keys = { arrowdown: move(1), j: move(1), arrowup: move(-1), k: move(-1) };
</script>

<svelte:window onkeydown={(event) => dispatch(event, keys)} />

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
          {const caption = $derived(
            (total === null && next !== null ? 'The first ' : '') +
              count(total ?? rows.length, session.filter.among ? 'item' : 'decision'),
          )}
          <ListAndDetail
            label="Decisions"
            {rows}
            key={({ item }) => item}
            {selected}
            select={(item) => (chosen = item)}
            caption={[caption, '↑ ↓ to move']}
            more={next === null ? undefined : decisions.more}
          >
            {#snippet line(row)}
              <span class="prose two-lines" dir="auto">{row.excerpt}</span>
              <span class="row wrap">
                {#if row.stage}<ValueChips {variable} value={row.value} />{/if}
                <span class="muted small grow cut">{row.stage ? STAGES[row.stage].name : row.id}</span>
                {#if row.is_stale}<span class="tag warn">earlier wording</span>{/if}
                {#if row.flipped}<span class="tag">changed</span>{/if}
                {#if row.failed_votes}<span class="tag warn">failed vote</span>{/if}
                {#if row.differs}<span class="tag warn" title="Differs from the reference">differs</span>{/if}
              </span>
            {/snippet}
            {#key opened.value?.id}
              <div class="case">
                <Loaded query={opened}>{#snippet children(item)}<DecisionDetail {item} {variable} />{/snippet}</Loaded>
              </div>
            {/key}
          </ListAndDetail>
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
