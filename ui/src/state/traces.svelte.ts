import type { ComparisonFilter, JudgeSummary, RetrySummary, TraceFilter } from '../api/types';
import { Job } from './job.svelte';

export type TraceTab = 'read' | 'compare' | 'judge' | 'scores';

/** What the Traces screen keeps while another is shown. */
export class TraceState {
  tab = $state<TraceTab>('read');
  /** Whether verdicts are shown before the person has rated a trace. */
  reveal = $state(false);
  filter = $state<{ search: string; only: TraceFilter | null }>({ search: '', only: null });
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
  compare = (item: number) => void ([this.tab, this.item] = ['compare', item]);
}
