// Saving a codebook, and asking what an edit means for the labels that were made before it.

import type { ActionOutcome, CarryoverAnswer, Codebook, EditedVariable } from '../../api/types';
import { agreesTo, type Wording } from '../../state/confirmation';
import type { Job } from '../../state/job.svelte';
import { Prompt } from '../../state/prompt.svelte';
import { session } from '../../state/session.svelte';

export interface CarryoverQuestions extends Wording {
  questions: EditedVariable[];
  /** The codebook before the edit, where it is known. */
  before?: Codebook;
  after: Codebook;
  preview: (answers: CarryoverAnswer[]) => Promise<ActionOutcome>;
}

export const carryover = new Prompt<CarryoverQuestions, CarryoverAnswer[]>();

/** Saves the edit and the answers as one action. Gives the answers, or undefined if nothing was saved. */
export async function saveCodebook(job: Job, before: Codebook, after: Codebook, verb = 'Save') {
  const edit = (answers: CarryoverAnswer[]) => ({ before, after, answers });
  const tried = await job.run('save_codebook', edit([]), session.dir, { preview: true });
  if (!tried) return;
  const wording = { title: 'Save the codebook?', verb };
  const preview = (answers: CarryoverAnswer[]) => session.preview('save_codebook', edit(answers));
  const answers = tried.questions.length
    ? await carryover.ask({ ...wording, questions: tried.questions, before, after, preview })
    : (await agreesTo(tried, wording)) && [];
  if (answers && (await session.change(job, 'save_codebook', edit(answers)))) return answers;
}

/** Asks about a variable whose edit is saved already. */
export async function ruleOnLabels(edited: EditedVariable, codebook: Codebook) {
  const [answer] =
    (await carryover.ask({
      title: 'Do the earlier labels still hold?',
      verb: 'Save the answer',
      questions: [edited],
      after: codebook,
      preview: ([answer]) => session.preview('rule_on_labels', answer as CarryoverAnswer),
    })) ?? [];
  if (answer) await session.change(session.repair, 'rule_on_labels', answer);
}
