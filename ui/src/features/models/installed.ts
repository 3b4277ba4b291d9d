import { downloads } from '../../state/downloads.svelte';
import { Query } from '../../state/query.svelte';
import { session } from '../../state/session.svelte';

/** The models on this machine or the study's servers, listed again whenever one is added. */
export function installedModels() {
  return new Query(() => (void downloads.revision, session.call('list_models', null)), { followsStudy: false });
}
