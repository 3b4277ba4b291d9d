// The real window, with a real Ollama and real models.

import assert from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import { test } from 'node:test';
import { scratch } from './support/scratch.js';
import { KEYS, openWindow, until } from './support/window.js';

const TEXTS = `Ref;Review;Topic
1;🏆🏆 The striker scored twice. Her team won the cup final. <b>if a<b</b> holds.;sport
2;Fry the onions in butter. Add the rice and stir.;food
3;The marathon runner broke the world record. The crowd cheered.;sport
4;This soup needs more salt. Serve it with warm bread.;food
5;He won the tennis match in five sets. The coach was proud.;sport
6;Bake the cake for an hour. Let it cool before icing.;food
`;

test('a spreadsheet goes through a jury to an exported file', async (t) => {
  const { dir, env, moot } = await scratch(t);
  await writeFile(`${dir}/reviews.csv`, TEXTS);
  await using window = await openWindow({ env });
  await window.shows(/Try the demo/);
  await window.click('New study');
  await window.type('Name', 'Reviews');
  await window.type('Folder', `${dir}/study`);
  await window.click('Create study');

  await window.click('Import texts');
  await window.type('File', `${dir}/reviews.csv`);
  await window.shows(/separated by semicolons/);
  await window.choose('Ids', 'Ref');
  await window.shows(/Ref id/);
  await window.click('Import');
  await window.shows(/Imported 6 items/);
  await window.click('Done');

  await window.click('Write the codebook');
  await window.click('From the column “Topic”');
  await window.click('Save codebook');
  await window.shows(/has no question/);
  await window.type('Question', 'What is the text about?');
  await window.type('Definition 1', 'Cooking and meals.');
  await window.type('Definition 2', 'Games and athletes.');
  await window.click('Save codebook');
  await until('the save', async () => !(await window.text()).includes('unsaved'));

  await window.click('Home');
  await window.click('Import labels');
  await window.choose('Item ids', 'Ref');
  await window.type('Coder’s name', 'expected');
  await window.click('Import');
  await window.shows(/Choose under “Labelled by”/);
  await window.choose('Labelled by', 'People');
  await window.click('Import');
  await window.shows(/Imported 6 labels/);
  await window.click('Done');

  await window.click('Choose members');
  await window.choose('Add a member', 'smollm2:1.7b');
  await window.shows(/6 items to label/, 300);
  await window.choose('Add a member', 'smollm2:135m');
  await window.shows(/share a family/, 300);
  await window.click('Run the jury');
  await window.shows(/All 6 items are decided/, 360);

  await window.click('Decisions');
  await window.shows(/smollm2:1.7b/);
  await window.shows(/<b>if a<b<\/b> holds/);
  const marked = await window.run('return [...document.querySelectorAll("mark")].map((mark) => mark.textContent)');
  const sentences = ['🏆🏆 The striker scored twice.', 'Her team won the cup final.', '<b>if a<b</b> holds.'];
  assert.ok(marked.length > 0 && marked.every((passage) => sentences.includes(passage)), `${marked}`);
  await window.press(KEYS.down);
  await until('the next item', () => window.run('return document.querySelector("article h2")?.textContent === "2"'));
  await window.click('Read the conversation with smollm2:1.7b');
  await window.shows(/\[1\] Fry the onions/);
  await window.click('Close');
  await window.type('Search', 'SOUP');
  await window.shows(/1 decision\b/);

  await window.click('Results');
  await window.shows(/The jury agrees with expected \d+% of the time, over 6 items/);
  await window.click('Export');
  await window.click('Export');
  await window.shows(/Wrote 6 rows/);
  await window.click('Done');
  assert.match(
    await readFile(`${dir}/study-decisions.csv`, 'utf8'),
    /^item,variable,value,stage.*\n1,Topic,(sport|food),/,
  );

  await window.click('Codebook');
  await window.type('Category 1', 'meals');
  await window.click('Save codebook');
  await until('the save', async () => !(await window.text()).includes('unsaved'));
  assert.match(`${moot('-C', `${dir}/study`, 'export', 'labels')}`, /2,Topic,expected,meals/);
  await window.click('Decisions');
  await window.shows(/\d decisions?\b[^]*meals/);

  await window.click('Switch study');
  await window.click('Reviews');
  await window.shows(/6 items, with 6 in the sample/);
});

test('the demo opens, and a broken codebook or a missing Ollama is explained', async (t) => {
  const { dir, env } = await scratch(t);
  const options = { args: ['--demo', `${dir}/demo`], env: { ...env, OLLAMA_HOST: '127.0.0.1:1' } };
  await using window = await openWindow(options);
  await window.shows(/Comments to a town council/);
  await window.shows(/No Ollama answers at/);
  const codebook = await readFile(`${dir}/demo/codebook.yaml`, 'utf8');
  await writeFile(`${dir}/demo/codebook.yaml`, codebook.replace('question:', 'qestion:'));
  await window.run('window.dispatchEvent(new Event("focus"))');
  await window.shows(/codebook.yaml, line 6: unknown key "qestion"/);
  await writeFile(`${dir}/demo/codebook.yaml`, codebook);
  await window.click('Try again');
  await window.shows(/Members/);
});

test('a coder with items still to label is asked before seeing the jury’s labels', async (t) => {
  const { dir, env, moot } = await scratch(t);
  moot('demo', `${dir}/demo`, '--no-run');
  await writeFile(`${dir}/labels.csv`, 'id,topic\nc01,parks\n');
  moot('-C', `${dir}/demo`, 'import', 'labels', `${dir}/labels.csv`, '--kind', 'human', '--coder', 'coder-1');
  moot('-C', `${dir}/demo`, 'jury', 'run', '--members', 'model-reference');
  await using window = await openWindow({ args: [`${dir}/demo`], env: { ...env, USER: 'coder-1' } });
  await window.click('Decisions');
  // The item c01 counts too, since only one of its three variables is labelled.
  await window.shows(/You still have 18 sample items to label/);
  assert.doesNotMatch(await window.text(), /Transport/);
  await window.click('Show the labels anyway');
  await window.shows(/18 decisions/);

  await window.click('Results');
  await window.choose('Reference', 'coder-1');
  await window.click('parks by the reference, transport by jury: 1 item');
  await window.shows(/1 item\b/);
});
