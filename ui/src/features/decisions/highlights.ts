import type { Span } from '../../api/types';

/** A coder's evidence, to be drawn on the text. */
export interface Highlight extends Span {
  /** The short sign that stands after the passage. */
  badge: string;
  who: string;
  tint: string;
}

export interface Segment<H> {
  text: string;
  covering: H[];
  ending: H[];
}

/** Cuts a text wherever a highlight starts or ends. Offsets count code points, and JavaScript's do not. */
export function segments<H extends Span>(text: string, highlights: H[]): Segment<H>[] {
  const characters = Array.from(text);
  const edges = new Set([0, characters.length, ...highlights.flatMap(({ start, end }) => [start, end])]);
  const cuts = [...edges].sort((a, b) => a - b);
  return cuts.slice(1).map((to, index) => {
    const from = cuts[index] ?? 0;
    const covering = highlights.filter(({ start, end }) => start <= from && to <= end);
    return { text: characters.slice(from, to).join(''), covering, ending: covering.filter(({ end }) => end === to) };
  });
}
