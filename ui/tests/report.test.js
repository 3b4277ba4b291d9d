// Review and Results in the real window.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { clip, openMicrophone } from './support/microphone.js';
import { scratchStudy, TOPIC } from './support/scratch.js';
import { KEYS } from './support/window.js';

const TOPICS = ['roads', 'rents', 'parks'];

const importLabels = (study, kind, rows) => study.importLabels(kind, 'id,coder,topic,topic_evidence', ...rows);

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
  const microphone = await openMicrophone(t, study.dir);

  await using window = await study.open(microphone.env);
  await window.click('Review');
  await window.click('Review anyway');
  await window.shows(/First letter[^]*no majority/);
  assert.doesNotMatch(await window.text(), /m[012]/);
  await window.press('t', ...'rent', KEYS.escape);
  // Both keys are sent at once, so that the second arrives before the first has been handled.
  await window.run(
    `for (const key of 'x2') document.body.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }))`,
  );
  await window.press('r');
  await window.shows(/Second letter[^]*Recording/);
  await microphone.say(clip('parks'));
  await window.shows(/Heard “My answer is parks/);
  await window.press(KEYS.enter);
  await window.shows(/Third letter[^]*All members said/);
  await window.press('2');
  await window.click('See the results');
  await window.shows(/overturned 100% of the unanimous decisions/);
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

  await using window = await study.open();
  await window.click('Results');
  await window.shows(/Definitions to rewrite/);
  await window.run('document.querySelector("[title^=Confused]").click()');
  await window.shows(/Confused: [^]*Other labels/);

  await window.click('Rewrite the definitions…');
  await window.run(`const field = document.querySelector('dialog textarea');
      field.value = 'Anything at all.';
      field.dispatchEvent(new Event('input', { bubbles: true }));`);
  await window.click('Save and run again');
  await window.shows(/Labels still hold/);
  await window.click('Save');
  await window.shows(/development item[^]*The new wording changed \d of the jury's 4 labels[^]*Anything at all/, 120);

  await window.click('Export');
  await window.click('Report');
  await window.click('Export');
  await window.shows(/Wrote the report/);
  assert.match(await readFile(`${study.dir}/report.html`, 'utf8'), /Before and after the edit/);
});

test('texts go to the API only once that run is confirmed, and requests and agreement go through files', async (t) => {
  const study = await scratchStudy(t, TOPIC, 'id,text\na,First letter.\nb,Second letter.');
  await importLabels(study, 'model', ['a,m0,roads,', 'a,m1,parks,', 'b,m0,rents,', 'b,m1,parks,']);
  study.moot('jury', 'run', '--members', 'm0,m1');
  let requests = 0;
  const text = JSON.stringify({ justification: 'Trees.', evidence: 1, choice: 'parks', none_adequate: false });
  const reply = {
    content: [{ type: 'text', text }],
    stop_reason: 'end_turn',
    usage: { input_tokens: 9, output_tokens: 9 },
  };
  const api = createServer((request, response) => {
    requests += 1;
    request.resume().on('end', () => response.end(JSON.stringify(reply)));
  }).listen(0, '127.0.0.1');
  t.after(() => api.close());
  await once(api, 'listening');
  const env = {
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${api.address().port}`,
    ANTHROPIC_API_KEY: 'made-up',
  };

  await using window = await study.open(env);
  await window.click('Review');
  await window.click('Who supervises');
  await window.click('Export requests');
  await window.click('Export');
  await window.shows(/Wrote 2 to decide/);
  await window.click('Done');
  const { id } = JSON.parse((await readFile(`${study.path}-requests.jsonl`, 'utf8')).split('\n')[0]);
  await writeFile(`${study.dir}/answers.csv`, `id,choice\n${id},1`);
  await window.click('Who supervises');
  await window.click('Import answers');
  await window.type('A JSON Lines or CSV', `${study.dir}/answers.csv`);
  await window.click('Import');
  await window.shows(/Imported 1 ruling/);
  await window.click('Done');

  await window.click('Who supervises');
  await window.click('An Anthropic model');
  await window.choose('Model', 'claude-sonnet-5-5');
  await window.type('The most this study', '1');
  await window.click('This study’s texts');
  await window.click('Run');
  await window.click('Send nothing');
  assert.equal(requests, 0);
  await window.click('Run');
  await window.click('Send 1 text');
  await window.shows(/ruled on 1 request/);
  await window.click('Done');

  await writeFile(`${study.dir}/table.csv`, 'item,coder,value\n1,p,a\n1,q,a\n2,p,b\n2,q,b');
  await window.click('Results');
  await window.click('Check a file');
  await window.type('A table', `${study.dir}/table.csv`);
  await window.click('Work it out');
  await window.shows(/alpha is 1\.000/);
  assert.deepEqual([requests, ...study.exported('decisions').map(({ value }) => value)], [1, 'roads', 'parks']);
});
