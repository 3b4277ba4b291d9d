import type { Span } from '../../api/types';

/** Offsets count code points, and JavaScript's do not. */
export const length = (text: string) => Array.from(text).length;

/** The passage without the white space at its ends, given the text before it. */
export function trimmed(before: string, passage: string): Span | null {
  const start = length(before) + passage.length - passage.trimStart().length;
  return passage.trim() ? { start, end: start + length(passage.trim()) } : null;
}

/** The sentence after or before the evidence, and none past either end of the text. */
export function neighbour(text: string, evidence: Span | null, forward: boolean): Span | null {
  const sentences: Span[] = [];
  let offset = 0;
  for (const { segment } of new Intl.Segmenter(undefined, { granularity: 'sentence' }).segment(text)) {
    const span = trimmed('', segment);
    if (span) sentences.push({ start: offset + span.start, end: offset + span.end });
    offset += length(segment);
  }
  const found = forward
    ? sentences.find(({ start }) => start > (evidence?.start ?? -1))
    : sentences.findLast(({ start }) => start < (evidence?.start ?? Infinity));
  return found ?? null;
}
