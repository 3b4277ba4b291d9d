// The desk in the real window, with a virtual microphone and a real whisper model.

import assert from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import { test } from 'node:test';
import { clip, openMicrophone } from './support/microphone.js';
import { scratchStudy, TOPIC } from './support/scratch.js';
import { KEYS, until } from './support/window.js';

const [WAV_HEADER_BYTES, QUARTER_SECOND_BYTES] = [44, 8000];
const ITEMS = 'id,text\na,🏆 First <b>letter</b>. It ends.\nb,Second letter.\nc,Third letter.\n';

async function withMicrophone(t) {
  const study = await scratchStudy(t, TOPIC, ITEMS);
  const microphone = await openMicrophone(t, study.dir);
  const record = async () => {
    const window = await study.openDesk(microphone.env);
    await window.press('r');
    await window.shows(/Recording/);
    return window;
  };
  return { study, microphone, record };
}

const labels = (study) => study.exported('labels').map(({ item, value }) => [item, value]);

test('speech becomes a label, a verbatim transcript, signals and audio that plays', async (t) => {
  const { study, microphone, record } = await withMicrophone(t);
  await using window = await record();
  await microphone.say(clip('thinking'));
  await window.shows(/Heard “I('ll)? label this roads/);
  await window.press('r');
  await window.shows(/[12] fillers? · 1 hedge · 1 silence/);

  await window.passesThrough('document.querySelector(".current")', () => window.press('p'));
  await window.click('Correct this line');
  await window.run(`const field = document.activeElement;
      field.value = 'Um, a kerb.';
      field.dispatchEvent(new Event('input', { bubbles: true }));`);
  await window.press(KEYS.enter);
  await window.shows(/corrected Um, a kerb/);

  const [row] = study.exported('thinkaloud');
  assert.deepEqual([row.item, row.label, row.fillers_by_word.um, row.silent_segments], ['a', 'roads', 1, 1]);
  assert.match(row.text, /^Um, this letter is about a broken pavement\. (.h, m|M)aybe/);
  assert.match(row.corrected, /^Um, a kerb\. (.h, m|M)aybe/);
  assert.match(study.moot('transcribe', `${study.path}/${row.audio[0]}`), /broken pavement/);

  await window.click('Results');
  await window.click('a 🏆 First');
  await window.shows(/broken pavement/);
  await window.click('Erase…');
  await window.click('Erase for good');
  await until('the erasure', async () => !study.exported('thinkaloud').length);
  assert.deepEqual(labels(study), [['a', 'roads']]);
});

test('words go to the item that they were spoken on, and never override a later key', async (t) => {
  const { study, microphone, record } = await withMicrophone(t);
  await using window = await record();
  await microphone.say(clip('parks'));
  await window.press(KEYS.right);
  await window.shows(/for item a/);

  await microphone.say(clip('parks'));
  await window.press('1');
  await window.shows(/Third letter/);
  await microphone.say(clip('negated'));
  await window.shows(/would not label/);
  await microphone.say(clip('next'));
  await window.shows(/1 item passed over/);

  assert.deepEqual(labels(study), [
    ['a', 'parks'],
    ['b', 'roads'],
  ]);
  const [a, b, c] = study.exported('thinkaloud');
  [a, b].forEach(({ text }) => assert.match(text, /^My answer is parks/));
  assert.deepEqual([b.changes_of_mind, c.label], [1, null]);
});

test('recording goes on after an erasure, and “next item” waits for someone who is typing', async (t) => {
  const { study, microphone, record } = await withMicrophone(t);
  await using window = await record();
  await microphone.say(clip('negated'));
  await window.shows(/would not label/);
  study.moot('erase', '--coder', 'coder', '--all');
  await window.press('t');
  await microphone.say(clip('next'));
  await window.shows(/0:0\d\s+Next item/);
  // Later words reach the same transcript only if the desk has stayed on the item.
  await microphone.say(clip('parks'));
  await window.shows(/0:0\d\s+Next item[^]*My answer is parks/);
  assert.match(await window.text(), /First <b>/);
  assert.doesNotMatch(await window.text(), /would not label/);
});

test('audio and labels survive kill -9, and what was not transcribed is transcribed', async (t) => {
  const { study, microphone, record } = await withMicrophone(t);
  {
    await using window = await record();
    await window.press('2');
    await window.shows(/Second letter/);
    await microphone.say(clip('parks'));
    await until('the second item’s WAV file to hold speech and then silence', async () => {
      const sound = (await readFile(`${study.path}/audio/2.wav`)).subarray(WAV_HEADER_BYTES);
      return sound.some(Boolean) && !sound.subarray(-QUARTER_SECOND_BYTES).some(Boolean);
    });
    window.kill();
  }
  await until('the crash to show', async () => study.moot('status', '--json').includes('not yet transcribed'));
  await using window = await study.openDesk();
  await window.shows(/Second letter[^]*My answer is parks/);
  assert.deepEqual(labels(study), [
    ['a', 'rents'],
    ['b', 'parks'],
  ]);
});

test('a silent, unplugged or absent microphone is named, and the keys go on', async (t) => {
  const { study, microphone, record } = await withMicrophone(t);
  await using window = await record();
  await window.shows(/delivers no sound/);
  await microphone.say(clip('parks'));
  await microphone.unplug();
  await window.shows(/unplugged[^]*Heard “My answer is parks/);
  await window.press(KEYS.enter);
  await window.press('r');
  await window.shows(/No working microphone/);
  await window.press('1');
  await window.shows(/Third letter/);
  assert.deepEqual(labels(study), [
    ['a', 'parks'],
    ['b', 'roads'],
  ]);
});

test('every type of variable is labelled from the keyboard', async (t) => {
  const many = Array.from({ length: 31 }, (_, index) => `{ value: kind ${index + 1} }`);
  const study = await scratchStudy(
    t,
    `
  - { id: kind, type: single, question: Which kind?, categories: [${many}] }
  - { id: stars, type: ordinal, question: How many?, categories: [{ value: 0 }, { value: 1 }, { value: 2 }] }
  - { id: tags, type: multiple, question: Which tags?, categories: [{ value: x }, { value: y }, { value: z }] }
  - { id: urgent, type: boolean, question: Urgent? }
  - { id: gist, type: text, question: The gist? }`,
    ITEMS,
  );
  await writeFile(`${study.path}/study.yaml`, 'thinkaloud: { model: 7, colour: red }');
  await using window = await study.openDesk();
  await window.shows(/🏆 First <b>letter<\/b>/);
  await window.press('.', '.', 'z', '1', '3', '2', '1', '2', KEYS.enter, 'y');
  await until('the text field', () => window.run('return document.activeElement.name === "answer"'));
  await window.press(...'fuss', KEYS.enter);
  await window.shows(/Second letter/);
  await window.press('/', ...'31', KEYS.enter, KEYS.down, '2', 'f', 't', ...'why', KEYS.escape, 's');
  await window.shows(/Third letter/);

  assert.deepEqual(
    labels(study).map(([, value]) => value),
    ['kind 30', '1', ['x', 'z'], true, 'fuss', 'kind 31', ['y']],
  );
  assert.equal(study.exported('labels')[0].evidence, 'It ends.');
  const { flagged, skipped, note, seconds } = study.exported('notes')[1];
  assert.deepEqual([flagged, skipped, note, seconds > 0], [true, true, 'why', true]);
});
