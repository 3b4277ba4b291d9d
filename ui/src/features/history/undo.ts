import type { ActionKey } from '../../api/types';
import { session } from '../../state/session.svelte';

/** The dialog names any later work, so whoever goes on has agreed to take that back too. */
export const undo = (number: ActionKey) =>
  session.act(
    session.repair,
    'undo',
    { number, with_later: false },
    {
      title: `Undo action ${number}?`,
      verb: 'Undo',
      agreed: ({ later }) => ({ number, with_later: later.length > 0 }),
    },
  );
