// History, undo and repairs in a real browser, against `moot serve`.

import assert from 'node:assert/strict';
import { cp, readFile, writeFile } from 'node:fs/promises';
import { test } from 'node:test';
import { launch, serve } from './support/browser.js';
import { scratch, scratchStudy, TOPIC } from './support/scratch.js';

const IDS = Array.from({ length: 30 }, (_, id) => id);
const ITEMS = ['id,text,writer', ...IDS.map((id) => `${id},Letter ${id} is here.,p${id % 10}`)].join('\n');
const VALUES = ['roads', 'rents', 'parks'];
const SCALE = `
  - { id: topic, type: ordinal, question: How angry?, categories: [{ value: '1' }, { value: '2' }, { value: '3' }] }`;

/** Gives a third of the items each value. */
const labelsBy = (coders, values = VALUES) => [
  'id,coder,topic',
  ...coders.flatMap((coder) => IDS.map((id) => `${id},${coder},${values[id % 3]}`)),
];

function tally(rows, field) {
  const counts = {};
  for (const row of rows) counts[row[field]] = (counts[row[field]] ?? 0) + 1;
  return counts;
}

async function open(t, study, screen) {
  const [server, visit] = await Promise.all([serve(t, study), launch(t)]);
  const host = await visit(server.host_link);
  await host.click(screen);
  const button = (name) => host.page.locator('dialog').last().getByRole('button', { name, exact: true });
  const toast = host.page.getByRole('status', { name: 'Latest action' });
  return {
    ...host,
    button,
    toast,
    confirm: (name) => button(name).click(),
    check: (label) => host.page.getByLabel(label).check(),
    choose: (name, option) => host.page.getByRole('combobox', { name }).selectOption(option),
    announces: (words) => toast.getByText(words).waitFor(),
  };
}

test('a wrong import is undone with the work that rests on it, once, and comes back after a reload', async (t) => {
  const study = await scratchStudy(t, TOPIC, ITEMS);
  await writeFile(`${study.dir}/wrong.csv`, 'id,text\nx,Wrong.\ny,Also wrong.');
  study.moot('import', 'items', `${study.dir}/wrong.csv`);
  await study.importLabels('human', 'id,coder,topic', 'x,north,roads', '0,north,parks');
  const host = await open(t, study, 'History');

  await host.page.getByRole('button', { name: /^Undo.*wrong\.csv/ }).dblclick();
  await host.shows(/Out of the results: 2 items[^]*Later work rests on it[^]*1 label/);
  await host.confirm('Cancel');
  assert.equal(study.exported('items').length, 32);

  await host.click(/^Undo.*wrong\.csv/);
  await host.button('Undo').dblclick();
  await host.shows(/undone by \d/);
  await host.page.reload();
  await host.shows(/undone by \d/);
  assert.equal((await host.text()).match(/Undid|Brought back/g).length, 1);
  assert.equal(study.exported('items').length, 30);

  // Nothing leaves the results now, so there is no dialog between the two clicks.
  await host.page.getByRole('button', { name: /^Undo.*Undid/ }).dblclick({ delay: 200 });
  await host.announces(/Brought back/);
  assert.equal(await host.page.locator('dialog').count(), 0);
  assert.equal(study.exported('items').length, 32);
  assert.equal(study.exported('labels').length, 2);
});

test('coders are merged, made models and erased, and the toast undoes a merge', async (t) => {
  const study = await scratchStudy(t, TOPIC, ITEMS);
  await study.importLabels('human', ...labelsBy(['nroth', 'north', 'big']));
  const coders = () => tally(study.exported('labels'), 'coder');
  const host = await open(t, study, 'Coders');

  await host.click('Change nroth');
  await host.check('Merge into another coder');
  await host.choose('Merge into', 'north');
  await host.confirm('Merge');
  await host.shows(/Out of the results: 30 labels/);
  await host.confirm('Merge');
  await host.announces('Merged the coder nroth into north');
  assert.deepEqual(coders(), { north: 30, big: 30 });
  await host.click('Undo', host.toast);
  await host.announces(/Undid/);
  assert.deepEqual(coders(), { nroth: 30, north: 30, big: 30 });

  await host.click('Change big');
  await host.check('Count as a model');
  await host.confirm('Change kind');
  await host.shows(/big\s+Model/);

  await host.click('Change nroth');
  await host.check('Erase for good');
  await host.confirm('Erase…');
  await host.shows(/30 labels[^]*cannot be undone/);
  assert.ok(await host.button('Erase for good').isDisabled());
  await host.check('I understand');
  await host.confirm('Erase for good');
  await host.announces(/Erased/);
  assert.equal(await host.toast.getByRole('button', { name: 'Undo' }).count(), 0);
  assert.deepEqual(coders(), { north: 30, big: 30 });
});

test('a scale that is renumbered keeps ten labels on each step, and a new type says what it costs', async (t) => {
  const study = await scratchStudy(t, SCALE, ITEMS);
  await study.importLabels('human', ...labelsBy(['north'], [1, 2, 3]));
  const host = await open(t, study, 'Codebook');
  const category = (place) => host.page.getByRole('textbox', { name: `Category ${place}` });

  await host.choose('Answer', 'Yes or no');
  await host.click('Save codebook');
  await host.shows(/from “A scale” to “Yes or no”[^]*Out of the results: 30 labels/);
  await host.confirm('Cancel');
  await host.choose('Answer', 'A scale');
  assert.equal(await category(3).inputValue(), '3');

  for (const place of [1, 2, 3]) await category(place).fill(String(place - 1));
  await host.page.getByRole('button', { name: 'Save codebook' }).dblclick();
  await host.shows(/Nothing leaves the results/);
  assert.ok(await host.button('Save').isDisabled());
  await host.choose('“3” is now', '');
  await host.shows(/Out of the results: 10 labels/);
  await host.choose('“3” is now', '2');
  await host.check('I have checked these');
  await host.confirm('Save');
  await host.announces(/topic/);
  assert.deepEqual(tally(study.exported('labels'), 'value'), { 0: 10, 1: 10, 2: 10 });

  // The edit and its answer are one action.
  await host.click('Undo', host.toast);
  await host.announces(/Undid/);
  assert.deepEqual(tally(study.exported('labels'), 'value'), { 1: 10, 2: 10, 3: 10 });
  assert.equal(await category(3).inputValue(), '3');
});

test('a corrected spelling keeps the decisions, a hand edit marks them, and two categories merge', async (t) => {
  const study = await scratchStudy(t, TOPIC.replace('What about?', 'What is teh topic?'), ITEMS);
  await study.importLabels('model', ...labelsBy(['m0', 'm1']));
  await study.importLabels('human', ...labelsBy(['north']));
  study.moot('jury', 'run', '--members', 'm0,m1');
  const host = await open(t, study, 'Codebook');

  await host.type('Question', 'What is the topic?');
  await host.click('Save codebook');
  await host.check('Set them aside');
  await host.shows(/Out of the results: .*30 sample decisions/);
  await host.check('Only the spelling changed');
  await host.shows(/Nothing leaves the results/);
  await host.confirm('Save');
  await host.shows(/still count/);
  assert.equal(study.exported('decisions').length, 30);
  await host.click('Decisions');
  await host.shows(/30 decisions/);
  assert.doesNotMatch(await host.text(), /earlier wording/);

  const file = `${study.path}/codebook.yaml`;
  await writeFile(file, (await readFile(file, 'utf8')).replace('the topic', 'the main topic'));
  await host.click('Results');
  await host.page.reload();
  await host.click('Answer for topic');
  await host.confirm('Save the answer');
  await host.shows(/30 decisions given under earlier wording/);
  await host.click('Decisions');
  await host.shows(/Unanimous\s+earlier wording/);

  await host.click('Codebook');
  await host.click('Merge two categories');
  await host.choose(/^Merge/, 'rents');
  await host.choose(/^Into/, 'roads');
  await host.confirm('Merge');
  await host.announces(/Merged "rents"/);
  const own = study.exported('labels').filter(({ coder }) => coder === 'north');
  assert.deepEqual(tally(own, 'value'), { roads: 20, parks: 10 });
});

test('a participant’s items are removed, and a corrected text is updated from the error’s remedy', async (t) => {
  const study = await scratchStudy(t, TOPIC, ITEMS);
  const host = await open(t, study, 'Items');

  await host.click('Remove items');
  await host.choose('Choose by', 'writer');
  await host.type('Value', 'p3');
  await host.confirm('Remove…');
  await host.shows(/Out of the results: 3 items/);
  await host.confirm('Remove');
  await host.shows(/27 texts/);

  await writeFile(`${study.dir}/better.csv`, 'id,text\n0,Letter 0 is corrected.');
  await host.click('Import texts');
  await host.page.getByRole('textbox', { name: 'File' }).fill(`${study.dir}/better.csv`);
  await host.confirm('Import');
  await host.confirm('Update existing items');
  await host.confirm('Update');
  await host.shows(/correcting 1 text/);
  await host.confirm('Update');
  await host.shows(/Updated 1 item, and added 0/);
  assert.ok(study.exported('items').some(({ text }) => text === 'Letter 0 is corrected.'));
});

test('the desk keeps a key press through a removal, and a corrected name keeps its labels', async (t) => {
  const study = await scratchStudy(t, TOPIC, ITEMS);
  const host = await open(t, study, 'Label');

  const [, shown] = await host.shows(/Letter (\d+) is here/);
  study.moot('items', 'remove', shown === '0' ? '1' : '0');
  await host.press('1');
  await host.shows(/1 of 29 labelled/);

  await host.click(/^coder$/);
  await host.type('Your name', 'North, A');
  await host.check('This corrects my name');
  await host.confirm('Save');
  await host.shows(/labelled by North, A/);
  const labels = study.exported('labels').map(({ item, coder, value }) => [item, coder, value]);
  assert.deepEqual(labels, [[shown, 'North, A', 'roads']]);

  for (const words of ['Rooms', 'Team', 'Assign items']) await host.click(words);
  await host.type('Coders’ names', 'North, A');
  await host.confirm('Assign');
  await host.shows(/North, A\s+1 of 29/);
});

test('a smaller sample is previewed, and a later jury waits until its decisions are chosen', async (t) => {
  const study = await scratchStudy(t, TOPIC, ITEMS);
  await study.importLabels('model', ...labelsBy(['m0', 'm1']), ...labelsBy(['m2'], VALUES.toReversed()).slice(1));
  study.moot('jury', 'run', '--members', 'm0,m1');
  const host = await open(t, study, 'Items');

  await host.click('Change sample');
  await host.type('Size', '20');
  await host.confirm('Draw the sample');
  await host.shows(/Out of the results: 10 labelled items from the sample/);
  await host.confirm('Draw the sample');
  await host.shows(/20 in the sample/);

  study.moot('jury', 'run', '--corpus', '--no-apprentice');
  study.moot('jury', 'run', '--members', 'm2');
  await host.click('Results');
  await host.page.reload();
  await host.shows(/These are the decisions of m0, m1[^]*Use its decisions/);
  await host.click('Jury');
  await host.shows(/A later jury waits: m2/);
  await host.click('Use its decisions');
  await host.shows(/Out of the results: .*10 corpus labels/);
  await host.confirm('Use them');
  await host.announces('Chose the decisions of m2');
  assert.doesNotMatch(await host.text(), /later jury/);
});

test('a definition is rewritten with no run where the jury was imported', async (t) => {
  const study = await scratchStudy(t, TOPIC, ITEMS);
  await study.importLabels('model', ...labelsBy(['m0', 'm1']));
  await study.importLabels('human', ...labelsBy(['coder'], VALUES.toReversed()));
  study.moot('jury', 'run', '--members', 'm0,m1');
  const host = await open(t, study, 'Results');

  await host.click(/^Rewrite/);
  await host.page.getByRole('textbox', { name: 'roads' }).fill('Streets.');
  await host.shows(/no run follows/);
  await host.confirm('Save');
  await host.shows(/Nothing leaves the results/);
  await host.confirm('Save');
  await host.shows(/30 decisions given under earlier wording/);
  await host.click('Jury');
  await host.shows(/All 30 items\s+are decided[^]*cannot be asked again/);
});

test('History shows earlier actions a page at a time', async (t) => {
  const study = await scratchStudy(t, TOPIC, ITEMS);
  await study.importLabels('human', ...labelsBy(['name-0']));
  for (let turn = 0; turn < 50; turn++) study.moot('coders', 'rename', `name-${turn}`, `name-${turn + 1}`);
  const host = await open(t, study, 'History');

  await host.shows(/to name-50/);
  assert.doesNotMatch(await host.text(), /Imported/);
  await host.click('Show earlier actions');
  await host.shows(/to name-50[^]*Imported 30 items/);
});

test('Home takes the problems of traces out of an older study’s items', async (t) => {
  const { dir, env } = await scratch(t);
  await cp(new URL('../../tests/fixtures/format-6', import.meta.url), `${dir}/study`, { recursive: true });
  const host = await open(t, { path: `${dir}/study`, env }, 'Home');

  await host.click('Set the problems apart');
  await host.shows(/Out of the results: 3 items/);
  await host.confirm('Set them apart');
  await host.announces('Took 3 problems');
  assert.doesNotMatch(await host.text(), /are among the items/);
});
