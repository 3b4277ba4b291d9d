const SHARED_BY = 3;

/** The text up to each of its sentences after the first. */
const openings = (text: string) =>
  Array.from(text.matchAll(/[.:]\s+(?=\p{Lu})/gu), ({ 0: gap, index }) => text.slice(0, index + gap.length));

/** Gives what takes off an opening that several problems share, such as an instruction, so that their rows differ. */
export function preambleCutter(texts: string[]): (text: string) => string {
  const uses = new Map<string, number>();
  for (const opening of [...new Set(texts)].flatMap(openings)) uses.set(opening, (uses.get(opening) ?? 0) + 1);
  return (text) => {
    const shared = openings(text).findLast((opening) => (uses.get(opening) ?? 0) >= SHARED_BY);
    return shared ? `… ${text.slice(shared.length)}` : text;
  };
}
