// A room's figures, worked out from their definitions and apart from Moot's own code.

const differingPairs = (values) => values.flatMap((a) => values.filter((b) => a !== b)).length;

/** Krippendorff's nominal alpha. Each unit is the list of one item's values. */
export function alpha(units) {
  const pairable = units.filter((values) => values.length > 1);
  const observed = pairable.reduce((sum, values) => sum + differingPairs(values) / (values.length - 1), 0);
  const all = pairable.flat();
  return 1 - ((all.length - 1) * observed) / differingPairs(all);
}

export const currentVotes = ({ blind, after }) => ({ ...blind, ...after });

/** Blind votes, changes, times in the minority, and times of giving way. A round has at most one vote `after`. */
export function conformity(rounds, name) {
  const own = rounds.filter(({ blind }) => name in blind);
  const outvoted = own.flatMap((round) => {
    const others = Object.entries(round.blind).flatMap(([other, value]) => (other === name ? [] : value));
    const majority = others.find((value) => 2 * others.filter((same) => same === value).length > others.length);
    return majority && majority !== round.blind[name] ? currentVotes(round)[name] === majority : [];
  });
  return [
    own.length,
    own.filter(({ after }) => name in after).length,
    outvoted.length,
    outvoted.filter(Boolean).length,
  ];
}
