// Review and Results in the real window.

import assert from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import { test } from 'node:test';
import { clip, openMicrophone } from './support/microphone.js';
import { scratchStudy, using } from './support/scratch.js';
import { KEYS, openWindow } from './support/window.js';

const TOPICS = ['roads', 'rents', 'parks'];
const TOPIC = `
  - { id: topic, type: single, question: What about?, categories: [${TOPICS.map((value) => `{ value: ${value} }`)}] }`;

async function importLabels(study, kind, rows) {
  await writeFile(`${study.dir}/labels.csv`, `id,coder,topic,topic_evidence\n${rows.join('\n')}`);
  study.moot('import', 'labels', `${study.dir}/labels.csv`, '--kind', kind);
}

test('a supervisor rules by key and by voice, and audits', async (t) => {
  const study = await scratchStudy(
    t,
    TOPIC,
    'id,text\na,First letter. It ends.\nb,Second letter. It ends.\nc,Third letter. It ends.',
  );
  const votes = TOPICS.flatMap((topic, seat) => [
    `a,m${seat},${topic},It ends`,
    `b,m${seat},${topic},`,
    `c,m${seat},roads,Third`,
  ]);
  await importLabels(study, 'model', votes);
  study.moot('jury', 'run', '--members', 'm0,m1,m2');
  const microphone = await openMicrophone(study.dir);
  t.after(microphone.close);

  await using(openWindow({ args: [study.path], env: { ...study.env, ...microphone.env } }), async (window) => {
    await window.click('Review');
    await window.click('Review anyway');
    await window.shows(/First letter[^]*no majority/);
    assert.doesNotMatch(await window.text(), /m[012]/);
    for (const key of ['t', ...'rent', KEYS.escape, 'x', '2', 'r']) await window.press(key);
    await window.shows(/Second letter[^]*Recording/);
    await microphone.say(clip('parks'));
    await window.shows(/Heard “My answer is parks/);
    await window.press(KEYS.enter);
    await window.shows(/Third letter[^]*All members said/);
    await window.press('2');
    await window.click('See the results');
    await window.shows(/overturned 100% of the unanimous decisions/);
  });
  const decided = study
    .exported('decisions')
    .map((row) => [row.value, row.justification, row.none_adequate, row.audit_value]);
  assert.deepEqual(decided, [
    ['rents', 'rent', true, null],
    ['parks', '', false, null],
    ['roads', '', null, 'rents'],
  ]);
  assert.ok(
    study.exported('thinkaloud').some(({ item, review, label }) => item === 'b' && review && label === 'parks'),
  );
});

test('a confused pair leads to its items, a new definition, a real rerun and a comparison', async (t) => {
  const texts = [
    'The road is full of holes.',
    'My rent has doubled.',
    'The swings in the park are broken.',
    'A new bus lane is needed.',
  ];
  const study = await scratchStudy(t, TOPIC, `id,text\n${texts.map((text, id) => `${id},${text}`).join('\n')}`);
  // Whatever the model says, it confuses some of these.
  await importLabels(study, 'human', ['0,coder,rents,', '1,coder,parks,', '2,coder,roads,', '3,coder,parks,']);
  study.moot('jury', 'run', '--members', 'smollm2:360m');

  await using(openWindow({ args: [study.path], env: study.env }), async (window) => {
    await window.click('Results');
    await window.shows(/Definitions to rewrite/);
    await window.run('document.querySelector("[title^=Confused]").click()');
    await window.shows(/Confused: [^]*Other labels/);

    await window.click('Rewrite the definitions…');
    await window.run(`const field = document.querySelector('dialog textarea');
      field.value = 'Anything at all.';
      field.dispatchEvent(new Event('input', { bubbles: true }));`);
    await window.click('Save and run again');
    await window.shows(/development item[^]*The new wording changed \d of the jury's 4 labels[^]*Anything at all/, 120);

    await window.click('Export');
    await window.click('Report');
    await window.click('Export');
    await window.shows(/Wrote the report/);
    assert.match(await readFile(`${study.path}/report.html`, 'utf8'), /Before and after the edit/);
  });
});
