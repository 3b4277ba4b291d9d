import type { CoderRepair } from '../../api/types';
import type { Job } from '../../state/job.svelte';
import { session } from '../../state/session.svelte';

export const VERBS = { rename: 'Rename', kind: 'Change kind', merge: 'Merge', remove: 'Remove' };

export function repairCoder(job: Job, repair: CoderRepair) {
  const verb = VERBS[repair.repair];
  const title = repair.repair === 'kind' ? `Change the kind of ${repair.coder}?` : `${verb} ${repair.coder}?`;
  return session.act(job, 'repair_coder', repair, { title, verb });
}
