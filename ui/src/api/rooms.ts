// Following a room and acting in it, over a network that comes and goes.

import { randomName, streamRoom, Unreachable } from './browser';
import { asError, call, inWindow, pause, type Params } from './client';
import type { RoomUpdate } from './types';

const PATIENCE_MS = 10_000;

/** Ever longer, and uneven, so that a whole room does not knock at the same moment. */
const backOff = (failures: number) => pause(Math.min(3000, 200 * 2 ** failures) * (0.5 + Math.random() / 2));

interface Line {
  study: string | undefined;
  stop: AbortSignal;
}

/** Sends a request until it is answered. It keeps its name, and so has one effect however often it arrives. */
export async function deliver<C extends 'act_in_room' | 'create_room'>(
  command: C,
  named: (request: string) => Params<C>,
  { study, stop }: Line,
) {
  const params = named(randomName());
  for (let failures = 0; ; failures++) {
    try {
      return await call(command, params, { study, patience: PATIENCE_MS });
    } catch (thrown) {
      if (!(thrown instanceof Unreachable || asError(thrown).code === 'too_often')) throw thrown;
      await backOff(failures);
      if (stop.aborted) throw thrown;
    }
  }
}

async function* pollRoom(room: number, after: number, study: string | undefined) {
  for (let wait = false; ; wait = true) {
    const update = await call('watch_room', { room, after, wait }, { study });
    after = update.cursor;
    yield update;
  }
}

/** A closed room may have more events than one update holds. */
const isLast = ({ standing, closed, events }: RoomUpdate) =>
  standing === 'out' || (closed && (events.at(-1)?.event ?? 'closed') === 'closed');

/** Hands over each update, and after a drop goes on from the last one that was taken. */
export async function follow(
  room: number,
  { study, stop }: Line,
  take: (update: RoomUpdate) => Promise<void>,
  dropped: () => void,
) {
  for (let cursor = 0, failures = 0; !stop.aborted; failures++) {
    try {
      for await (const update of inWindow ? pollRoom(room, cursor, study) : streamRoom(room, cursor, stop)) {
        if (stop.aborted) return;
        await take(update);
        if (isLast(update)) return;
        [cursor, failures] = [update.cursor, 0];
      }
    } catch (thrown) {
      if (!(thrown instanceof Unreachable || asError(thrown).code === 'too_often')) throw thrown;
      dropped();
      await backOff(failures);
    }
  }
}
