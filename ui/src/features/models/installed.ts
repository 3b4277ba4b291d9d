import { call } from '../../api/client';
import { downloads } from '../../state/downloads.svelte';
import { Query } from '../../state/query.svelte';

/** The models on this machine, listed again whenever one is added. */
export function installedModels() {
  return new Query(() => (void downloads.revision, call('list_models', null)), { followsStudy: false });
}
