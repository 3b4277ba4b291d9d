// Labelling the whole corpus in the real window, with a real member and a real embedding model.

import assert from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import { test } from 'node:test';
import { scratchStudy } from './support/scratch.js';

const TOPIC = `
  - { id: topic, type: single, question: What is it about?, categories: [{ value: sport }, { value: food }] }`;
const WORDS = {
  sport: [
    ['The striker', 'Our goalkeeper', 'The sprinter', 'A tennis champion', 'The rugby captain', 'The boxer'],
    ['won the final', 'lost the match', 'broke the record', 'trained for the cup', 'left the league', 'scored again'],
  ],
  food: [
    ['The soup', 'This stew', 'The risotto', 'A fruit pie', 'The curry', 'The pasta'],
    ['needs salt', 'bakes for an hour', 'comes with bread', 'tastes of garlic', 'simmers in butter', 'feeds four'],
  ],
};

test('the ways are compared, the apprentice labels the corpus, and shares are broken down', async (t) => {
  const rows = Object.entries(WORDS).flatMap(([topic, [subjects, deeds]]) =>
    subjects.flatMap((subject) => deeds.map((deed, at) => `${subject} ${deed}.,${topic},${2020 + (at % 2)}`)),
  );
  const items = `id,text,topic,year\n${rows.map((row, id) => `${id},${row}`).join('\n')}`;
  const study = await scratchStudy(t, TOPIC, items);
  await writeFile(`${study.path}/study.yaml`, 'sample: { size: 40 }\njury: { members: [smollm2:135m] }');
  study.moot('import', 'labels', `${study.dir}/items.csv`, '--kind', 'model', '--coder', 'expected');

  await using window = await study.open();
  await window.click('Jury');
  // The model is tried first, which takes long on a busy machine.
  await window.shows(/Run the jury/, 120);
  await window.click('Run the jury');
  await window.shows(/32 items outside the sample[^]*With the apprentice[^]*wrong[^]*The full protocol/, 300);
  await window.choose('Tolerance', 'Let it err on at most 20%');
  await window.click('Label the corpus');
  await window.shows(/32 items outside the sample, all labelled/, 120);

  await window.click('Results');
  await window.shows(/The whole corpus[^]*20.0% is allowed[^]*by the apprentice/);
  await window.choose('Break down by', 'By year');
  await window.shows(/Shares by year[^]*2020[^]*2021/);
  const taken = study.exported('decisions').filter(({ stage }) => stage === 'apprentice');
  assert.ok(taken.length > 24 && taken.every(({ item, value }) => rows[item].includes(`,${value},`)));
  await window.click(`${taken.length}. Labelled by the apprentice`);
  await window.shows(new RegExp(`${taken.length} decisions[^]*gave this label`));

  await window.click('Models');
  await window.type('Server address', 'gpu.invalid:11434');
  await window.click('List it');
  await window.shows(/Allow my texts to be sent to http:..gpu.invalid/);
  await window.click('Remove gpu.invalid');
  await window.shows(/They run on this machine/);
  assert.doesNotMatch(await readFile(`${study.path}/study.yaml`, 'utf8'), /servers/);
});
