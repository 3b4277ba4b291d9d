import type { Stage } from './api/types';

export const number = (value: number) => value.toLocaleString('en');

export const count = (value: number, noun: string) => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;

export const percent = (share: number) => `${Math.round(100 * share)}%`;

export const decimal = (value: number) =>
  value
    .toFixed(2)
    .replace(/^-(0\.00)$/, '$1')
    .replace('-', '−');

export const signed = (value: number) => (value >= 0.005 ? '+' : '') + decimal(value);

export const fileName = (name: string) => name.trim().replace(/[^\p{L}\p{N}]+/gu, '-');

/** The entries of a list that was typed with commas. */
export const listed = (typed: string) => typed.split(',').flatMap((entry) => entry.trim() || []);

export function bytes(size: number): string {
  if (size >= 1e9) return `${(size / 1e9).toFixed(1)} GB`;
  return size >= 1e6 ? `${Math.round(size / 1e6)} MB` : `${Math.round(size / 1e3)} kB`;
}

export function duration(seconds: number): string {
  if (seconds < 55) return `${Math.max(1, Math.round(seconds))} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes >= 48 * 60) return `${(minutes / 1440).toFixed(1)} days`;
  return minutes < 90 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const clock = (millis: number) =>
  `${Math.floor(millis / 60_000)}:${String(Math.floor(millis / 1000) % 60).padStart(2, '0')}`;

export const day = (millis: number) => new Date(millis).toLocaleDateString('en-GB', { dateStyle: 'full' });

export const timeOfDay = (millis: number) => new Date(millis).toLocaleTimeString('en-GB', { timeStyle: 'short' });

/** A message from the engine as a sentence. One that starts with a file's or a model's name keeps its case. */
export function sentence(message: string): string {
  const opened = /^[a-z]+ /.test(message) ? message.charAt(0).toUpperCase() + message.slice(1) : message;
  return /[.?!]$/.test(opened) ? opened : `${opened}.`;
}

export const STAGES: Record<Stage, { name: string; meaning: string }> = {
  unanimous: { name: 'Unanimous', meaning: 'All members agreed in the vote.' },
  majority: { name: 'Majority', meaning: 'Most members agreed, and no deliberation was held.' },
  deliberation: { name: 'After deliberation', meaning: 'Most members agreed after seeing each other’s evidence.' },
  no_majority: {
    name: 'No majority',
    meaning: 'No answer had a majority with evidence, so the first member’s stands.',
  },
  early: { name: 'Early majority', meaning: 'A majority agreed with evidence, so the other members were not asked.' },
  apprentice: { name: 'Apprentice', meaning: 'A classifier that learned from the sample gave this label.' },
};
