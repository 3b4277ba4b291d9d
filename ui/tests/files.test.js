// Files in and out, through the real window.

import assert from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import { test } from 'node:test';
import { scratch, scratchStudy } from './support/scratch.js';
import { openWindow, until } from './support/window.js';

const TOPIC = `
  - { id: topic, type: single, question: What about?, categories: [{ value: roads }, { value: rents }] }`;

const task = (id, letter, choice) => ({
  id,
  data: { letter },
  annotations: [
    {
      completed_by: 1,
      result: [{ from_name: 'topic', to_name: 'letter', type: 'choices', value: { choices: [choice] } }],
    },
  ],
});

test('a Label Studio export comes in, extends the codebook, and goes out as a workbook', async (t) => {
  const study = await scratchStudy(t, TOPIC, 'id,text\na,First.\n');
  const file = `${study.dir}/export.json`;
  await writeFile(file, JSON.stringify([task(1, 'Potholes.', 'Roads'), task(2, 'A wet cellar.', 'Floods')]));
  await using window = await study.open();
  await window.click('Items');
  await window.click('Import texts');
  await window.type('File', file);
  await window.shows(/letter text[^]*An export of Label Studio/);
  await window.click('Import');
  await window.shows(/Imported 2 items[^]*also holds labels/);
  await window.click('Done');

  await window.click('Import labels');
  await window.shows(/user-1/);
  await window.click('Import');
  await window.shows(/"Floods" is not a category/);
  await window.click('Extend the codebook: add Floods');
  await window.click('Import');
  await window.shows(/Imported 2 labels by 1 coder/);
  await window.click('Done');

  await window.click('Results');
  await window.click('Export');
  await window.click('Items');
  await window.type('Save as', `${study.dir}/typed.sav`);
  await window.click('Export');
  await window.shows(/does not write \.sav files/);
  await window.choose('Format', 'JSON Lines');
  await window.click('Export');
  await window.shows(/Wrote 3 rows to .*typed\.jsonl/);
  await window.click('Done');
  await window.click('Export');
  await window.click('Items');
  await window.type('Save as', `${study.dir}/items.xlsx`);
  await window.click('Export');
  await window.shows(/Wrote 3 rows to .*items\.xlsx/);
  await window.click('Done');

  await window.click('Items');
  await window.click('Import texts');
  await window.type('File', `${study.dir}/items.xlsx`);
  await window.choose('Sheet', 'Sheet1');
  await window.shows(/A wet cellar[^]*The sheet “Sheet1” of a workbook/);
});

test('a codebook loads from a spreadsheet and exports as REFI-QDA', async (t) => {
  const { dir, env, moot } = await scratch(t);
  moot('init', `${dir}/study`);
  await writeFile(`${dir}/codes.csv`, 'Variable;Code;Definition\ntone;warm;Thanks.\n;cold;Threats.\n');
  await using window = await openWindow({ args: [`${dir}/study`], env });
  await window.click('Codebook');
  await window.click('Load from a file');
  await window.type('File', `${dir}/codes.csv`);
  await window.click('Load');
  await window.shows(/Write a question for tone/);
  await window.click('Save codebook');
  await until('the save', async () => !(await window.text()).includes('Unsaved'));
  await window.click('Export');
  await window.shows(/Export the codebook/);
  await window.click('Export');
  await window.shows(/Wrote the codebook/);
  assert.match(await readFile(`${dir}/study-codebook.qdc`, 'utf8'), /name="cold"[^]*Threats\./);
});
