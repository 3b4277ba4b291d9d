// The paths that dialogs offer for new files. None is inside a study's folder, where an export would outlast an erasure.

import { session } from './state/session.svelte';

const ENDING = /(\.prm)?\.[^./\\]*$/;

/** Gives a path beside the study's folder that starts with the folder's name. */
export const namedAfterStudy = (name: string) => `${session.dir}-${name}`;

/** Gives a path beside the study's folder, for a file that is published and so must not bear the folder's name. */
export const besideStudy = (name: string) => (session.dir ?? '').replace(/[^/\\]*$/, name);

export const withEnding = (path: string, ending: string) => `${path.replace(ENDING, '')}.${ending}`;

/** Tells whether a path has an ending other than the chosen format's. The engine then goes by the ending. */
export const endsOtherwise = (path: string, ending: string) =>
  ENDING.test(path) && !path.toLowerCase().endsWith(ending.replace(/.*\.|^/, '.'));
