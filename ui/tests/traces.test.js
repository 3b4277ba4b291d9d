// Traces in the real window. Speech and the models' reasoning are real; the jurors who judge them are scripted.

import assert from 'node:assert/strict';
import { copyFile, readFile, writeFile } from 'node:fs/promises';
import { test } from 'node:test';
import { scriptedJurors } from './support/jurors.js';
import { clip, openMicrophone } from './support/microphone.js';
import { scratchStudy, TOPIC } from './support/scratch.js';
import { KEYS, until } from './support/window.js';

const LETTER = 'id,text\na,The pavement by the park is broken. Please mend it.\n';
const TRACES = [
  {
    id: 'apples',
    problem: 'Apples cost $5 and $10. <b>How many</b> are left?',
    steps: ['Three bags hold \\(3 \\times 4 = 12\\).', '🍎 Less 5, that is 8.', 'So \\boxed{8} are left.'],
    correct_answer: '7',
    label: 1,
  },
  { id: 'long', problem: 'Count.', steps: Array.from({ length: 1000 }, (_, at) => `Now at ${at + 1}.`), label: -1 },
];

const lines = async (path) =>
  (await readFile(path, 'utf8'))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const texts = (window, selector) =>
  window.run('return [...document.querySelectorAll(arguments[0])].map((one) => one.textContent)', selector);

async function judge(window) {
  await window.click('Judge');
  for (const juror of ['strict', 'fair', 'lax']) {
    await window.choose('Add a member', juror);
    await window.shows(new RegExp(`${juror}:latest\\s+${juror} ·`));
  }
  await window.choose('Moderator', 'chair');
  await window.click('Judge the traces');
  await window.shows(/Finished after/, 60);
}

async function save(window, contents, format, rater) {
  await window.click('Export');
  await window.click(contents);
  await window.choose('Format', format);
  if (rater) await window.choose('Whose ratings', rater);
  await window.click('Export');
  await window.shows(/Wrote/);
  await window.click('Done');
}

test('imported traces are judged, rated blind, revealed, scored, retried and exported', async (t) => {
  const study = await scratchStudy(t, ' []', LETTER);
  await writeFile(`${study.dir}/traces.json`, JSON.stringify(TRACES));
  const env = { OLLAMA_HOST: await scriptedJurors(t) };
  await using window = await study.open(env);
  await window.click('Traces');
  await window.click('Import traces');
  await window.type('File', `${study.dir}/traces.json`);
  await window.click('Import');
  await window.shows(/Imported 2 traces, with 1,003 steps/);
  await window.click('Done');
  await judge(window);

  await window.click('Home');
  await window.click('Read the traces');
  await window.shows(/verdict is hidden/);
  await window.shows(/cost \$5 and \$10\. <b>How many<\/b>/);
  await until('two formulas', async () => (await texts(window, 'article .katex')).length === 2);
  assert.doesNotMatch(await window.text(), /does not follow|gold|\bapples\b/);
  await window.press('2', 'f', 'v');
  await window.shows(/apples[^]*2 of 3 steps rated[^]*gold: wrong[^]*does not follow/);
  assert.deepEqual(await texts(window, 'mark'), ['🍎 Less 5, that is']);
  assert.equal((await texts(window, '[aria-label="not reviewed"]')).length, 1);
  await window.press('a');
  await window.shows(/Accepted by coder/);
  await window.click('Read the debate');
  await window.shows(/Defends: step 1 is faulty[^]*Concedes: step 2 is faulty[^]*Sound: step 1/);
  await window.click('Close');
  await window.choose('Whose verdict', 'strict');
  await window.shows(/leaves out a given fact/);

  await window.press(KEYS.right);
  await window.shows(/0 of 1,000 steps rated\s+Compare\s+The jury’s verdict is hidden/);
  await window.click('Step 901,');
  await window.shows(/Now at 902\./);
  assert.ok((await texts(window, '.step')).length < 60);
  await window.press('r');
  await window.shows(/100 of 1,000 steps rated/);
  await window.press(KEYS.end);
  await window.shows(/Now at 999\./);
  await window.press(KEYS.home);
  await window.shows(/Now at 2\./);

  await window.click('Judge');
  await window.choose('Model', 'fair');
  await window.click('Solve again');
  await window.shows(/2 new attempts/);
  await window.click('Scores');
  await window.choose('Score', 'First errors found');
  await window.shows(/Deliberation jury\s+100%[^]*lax:latest juror\s+0%[^]*The full descriptions\s+100%/);
  await window.click('Read where lax');
  await window.shows(/Where lax:latest differs from[^]*\b1 trace\b/);
  await window.click('Show all');

  await save(window, 'Traces', 'Process-reward', 'coder');
  const rewards = await lines(`${study.path}-traces.prm.jsonl`);
  assert.deepEqual(
    rewards.map(({ labels }) => labels),
    [[true, false]],
  );
  const apples = study.exported('traces').find(({ id }) => id === 'apples');
  assert.deepEqual(apples.blind_ratings.coder, ['neutral', 'wrong', null]);
});

test('a spoken trace stands beside two real models’ traces, with defects and a divergence, and all exports', async (t) => {
  const study = await scratchStudy(t, TOPIC, LETTER);
  const microphone = await openMicrophone(t, study.dir);
  await copyFile(clip('thinking'), `${study.dir}/a.flac`);
  study.moot('import', 'audio', `${study.dir}/a.flac`, '--coder', 'coder');

  {
    await using window = await study.open();
    await window.click('Jury');
    await window.click('Members reason before they vote');
    await window.choose('Add a member', 'smollm2:360m');
    await window.shows(/1 item to label/, 300);
    await window.choose('Add a member', 'smollm2:135m');
    await window.shows(/share a family/, 300);
    await window.click('Run the jury');
    await window.shows(/are decided/, 600);
  }
  const env = { ...microphone.env, OLLAMA_HOST: await scriptedJurors(t) };
  await using window = await study.open(env);
  await window.click('Traces');
  await window.click('Judge');
  await window.choose('Add a member', 'strict');
  await window.shows(/strict ·/);
  for (const model of ['smollm2:360m', 'smollm2:135m']) {
    await window.click(`Remove ${model}`);
    await until('the seat to go', async () => !(await texts(window, 'fieldset li strong')).includes(model));
  }
  await window.click('Judge the traces');
  await window.shows(/3 traces judged/, 60);

  await window.click('Side by side');
  await window.click('Show verdicts');
  await window.choose('Show', 'The person hesitated');
  await window.click('a');
  await window.shows(/broken pavement[^]*silent for \d/);
  assert.deepEqual((await texts(window, '.heading h3')).sort(), ['coder', 'smollm2:135m', 'smollm2:360m']);
  assert.match((await texts(window, '.filler')).join(), /^Um/);
  await window.shows(/does not follow/);
  await window.passesThrough('/Playing/.test(document.body.textContent)', () => window.click('Play step 1'));

  await window.press('l', KEYS.right, 'l');
  await window.shows(/Linked to step 1 of coder/);
  await window.press(KEYS.left, KEYS.down, 'd', KEYS.right, 'd');
  await window.shows(/Diverges from step 2 of coder/);
  await window.press('w', 't');
  await window.type('Note', 'It never weighs the park.');
  await window.click('Add the note');
  await window.shows(/never weighs the park/);

  await save(window, 'Comparisons', 'JSON Lines');
  await save(window, 'Traces', 'JSON Lines');
  const marks = await lines(`${study.path}-comparisons.jsonl`);
  assert.deepEqual(marks.map(({ kind }) => kind).sort(), ['divergence', 'link', 'note', 'wrong_reason']);
  const divergence = marks.find(({ kind }) => kind === 'divergence');
  assert.deepEqual([divergence.coder, divergence.step, divergence.other_step], ['coder', 2, 2]);
  const traces = await lines(`${study.path}-traces.jsonl`);
  assert.deepEqual(traces.map(({ origin }) => origin).sort(), ['model', 'model', 'spoken']);
  assert.ok(traces.every(({ defects }) => defects.length > 0));
});
