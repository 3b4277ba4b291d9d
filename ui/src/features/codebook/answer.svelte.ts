import type { CarryoverAnswer, EditedVariable } from '../../api/types';

/** What has been chosen for one edited variable. */
export class AnswerForm {
  choice = $state<'spelling' | 'holds' | 'aside'>('holds');
  /** Each old value with its new one, which is empty if it is gone. */
  pairs = $state<{ old: string; now: string }[]>([]);
  isChecked = $state(false);
  readonly edited: EditedVariable;

  constructor(edited: EditedVariable) {
    this.edited = edited;
    this.choice = edited.holds === false ? 'aside' : edited.votes_hold ? 'spelling' : 'holds';
    this.pairs = edited.values.map(([old, now]) => ({ old, now: now ?? '' }));
  }

  get isComplete() {
    return this.choice === 'aside' || !this.edited.is_ambiguous || this.isChecked;
  }

  get answer(): CarryoverAnswer {
    const holds = this.choice !== 'aside';
    const renames = Object.fromEntries(holds ? this.pairs.map(({ old, now }) => [old, now]) : []);
    return { variable: this.edited.variable, holds, votes: this.choice === 'spelling', renames };
  }
}
