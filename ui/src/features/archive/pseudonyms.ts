import type { Pseudonym } from '../../api/types';

/** Tells the owner the name behind each pseudonym in what was published. */
export function whoIsWho(published: string, pseudonyms: Pseudonym[]): string[] {
  const key = pseudonyms.map(({ name, pseudonym }) => `${pseudonym} is ${name}`).join(', ');
  return key ? [`The ${published} does not say who is who: ${key}.`] : [];
}
