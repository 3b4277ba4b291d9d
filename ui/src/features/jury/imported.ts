import type { Overview } from '../../api/types';

/** A member whose votes were imported has no model that could be asked. */
export const isImported = ({ coders }: Overview, member: string) =>
  coders.some(({ name, origin }) => origin === 'imported' && name.toLowerCase() === member.toLowerCase());

export const canBeAsked = (study: Overview) => study.settings.jury.members.some((member) => !isImported(study, member));
