import type { ComparisonFilter, JudgeSummary, RetrySummary, TraceFilter } from '../api/types';
import { Job } from './job.svelte';

export type TraceTab = 'read' | 'compare' | 'judge' | 'scores';

/** What the Traces screen keeps while another is shown. */
export class TraceState {
  tab = $state<TraceTab>('read');
  /** Whether verdicts are shown before the person has rated a trace. */
  reveal = $state(false);
  filter = $state<{ search: string; only: TraceFilter | null }>({ search: '', only: null });
  /** The traces behind a score, to which the list is narrowed. */
  among = $state.raw<{ title: string; keys: number[] }>();
  itemFilter = $state<{ search: string; only: ComparisonFilter | null }>({ search: '', only: null });
  trace = $state<number>();
  item = $state<number>();
  /** Whose verdict is shown, where they have one. */
  judge = $state('');

  /** Judging or retrying. */
  job = new Job();
  judged = $state.raw<JudgeSummary>();
  retried = $state.raw<RetrySummary>();

  read = (trace: number) => void ([this.tab, this.trace] = ['read', trace]);
  readAmong(title: string, keys: number[]) {
    [this.tab, this.trace, this.among, this.filter] = ['read', undefined, { title, keys }, { search: '', only: null }];
  }
  compare = (item: number) => void ([this.tab, this.item] = ['compare', item]);
}
