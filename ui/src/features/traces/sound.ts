import type { SpokenStep } from '../../api/types';
import { LEAD_MS, player } from '../thinkaloud/player.svelte';

export const isPlaying = ({ take, end }: SpokenStep) => player.take === take && player.until === end;

export function toggleSound(step: SpokenStep | undefined) {
  if (!step?.has_audio) return;
  if (isPlaying(step)) player.stop();
  else void player.play([step.take], Math.max(0, step.start - LEAD_MS), step.end);
}
