// How a value looks: its name, and a colour that stays the same on every screen.

import type { Value, Variable } from './api/types';

const HUES = [250, 55, 150, 330, 95, 200, 20, 290, 125, 355];
const GREY = '--hue: 250; --chroma: 0.12';

export interface Look {
  value: Value;
  name: string;
  /** Custom properties for an element with the class `tinted`. */
  tint: string;
}

/** The steps of a scale run through the spectrum in order. Other categories are kept as far apart as can be. */
export function tintAt({ type, categories = [] }: Variable, index: number): string {
  if (type === 'ordinal') return `--hue: ${25 + (225 * index) / Math.max(1, categories.length - 1)}`;
  return `--hue: ${(HUES[index % HUES.length] ?? 0) + 13 * Math.floor(index / HUES.length)}`;
}

/** One look for each category of a list, and otherwise just one. */
export function looks(variable: Variable, value: Value): Look[] {
  if (typeof value === 'boolean')
    return [{ value, name: value ? 'Yes' : 'No', tint: value ? tintAt(variable, 2) : GREY }];
  if (value.length === 0) return [{ value, name: 'None', tint: GREY }];
  if (Array.isArray(value)) return value.flatMap((one) => looks(variable, one));
  const index = variable.categories?.findIndex((category) => category.value === value) ?? -1;
  return [
    { value, name: variable.categories?.[index]?.label || value, tint: index < 0 ? GREY : tintAt(variable, index) },
  ];
}

export const tintOf = (variable: Variable, value: Value | null) =>
  (value === null ? undefined : looks(variable, value)[0]?.tint) ?? GREY;

export const nameOf = (variable: Variable, value: Value) =>
  looks(variable, value)
    .map(({ name }) => name)
    .join(' + ');

/** A list of categories, with one ticked or unticked. */
export function toggled(ticked: Value | null, category: Value): string[] {
  const [list, one] = [Array.isArray(ticked) ? ticked : [], String(category)];
  return list.includes(one) ? list.filter((other) => other !== one) : [...list, one];
}

/** Every answer that can be listed, in the codebook's order. */
export function choices(variable: Variable): Look[] {
  const values = variable.type === 'boolean' ? [true, false] : (variable.categories ?? []).map(({ value }) => value);
  return values.flatMap((value) => looks(variable, value));
}
