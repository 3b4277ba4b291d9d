import { untrack } from 'svelte';
import { hosting } from '../../state/hosting.svelte';
import { session, type Screen } from '../../state/session.svelte';

const PLACE = 'place of the host';

interface Place {
  dir: string | undefined;
  screen: Screen;
  room: number | undefined;
}

/** Brings a host who reloads their tab back to their screen and their room. */
export function keepPlace() {
  const before: Place | null = JSON.parse(sessionStorage.getItem(PLACE) ?? 'null');
  untrack(() => {
    if (!before || before.dir !== session.dir) return;
    if (before.room !== undefined) hosting.join(before.room);
    session.screen = before.screen;
  });

  $effect(() => {
    const place: Place = { dir: session.dir, screen: session.screen, room: hosting.joined?.key };
    sessionStorage.setItem(PLACE, JSON.stringify(place));
  });
}
