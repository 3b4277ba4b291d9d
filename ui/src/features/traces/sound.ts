import type { SpokenStep } from '../../api/types';
import { session } from '../../state/session.svelte';
import { LEAD_MS, player } from '../thinkaloud/player.svelte';

export const canPlay = (step: SpokenStep | undefined) => !!step?.has_audio && session.hasSound;

export const isPlaying = ({ take, end }: SpokenStep) => player.take === take && player.until === end;

export function toggleSound(step: SpokenStep | undefined) {
  if (!step || !canPlay(step)) return;
  if (isPlaying(step)) player.stop();
  else void player.play([step.take], Math.max(0, step.start - LEAD_MS), step.end);
}
