// Decides whether an action's effect has to be said first, and asks for the person's consent.

import type { Command, Reply } from '../api/client';
import type { ActionOutcome } from '../api/types';
import { Prompt } from './prompt.svelte';

/** An undo also names the later work that goes with it. */
export type Preview = ActionOutcome & { later?: string[] };
export type ActionReply = Preview | { outcome: ActionOutcome };
export type ActionCommand = { [C in Command]: Reply<C> extends ActionReply ? C : never }[Command];

export interface Wording {
  title: string;
  /** The words on the button that confirms. */
  verb: string;
}

export const confirmation = new Prompt<Wording & { preview: Preview }, true>();

/** Asks only if something leaves the results, later work is taken back, or `alwaysAsks` is set. */
export async function agreesTo(reply: ActionReply, wording: Wording, alwaysAsks = false) {
  const preview: Preview = 'outcome' in reply ? reply.outcome : reply;
  if (!alwaysAsks && !preview.effect.leaving.length && !preview.later?.length) return true;
  return (await confirmation.ask({ ...wording, preview })) ?? false;
}
