import type { RoomKind } from '../../api/types';

export const KINDS: Record<RoomKind, { name: string; purpose: string }> = {
  norming: {
    name: 'Norming',
    purpose: 'Everyone votes blind on the same items. Then you reveal, talk and may change.',
  },
  huddle: { name: 'Huddle', purpose: 'Settle the items on which coders now disagree, the most split first.' },
  shadow: { name: 'Shadow', purpose: 'Trainees watch you label at your desk, live.' },
  team: { name: 'Team', purpose: 'Coders label their assignments in a browser.' },
};
