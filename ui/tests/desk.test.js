// The desk in the real window, with a virtual microphone and a real whisper model.

import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { clip, openMicrophone } from './support/microphone.js';
import { scratchStudy, using } from './support/scratch.js';
import { KEYS, openWindow, until } from './support/window.js';

const TOPIC = `
  - { id: topic, type: single, question: What about?, categories: [{ value: roads }, { value: rents }, { value: parks }] }`;
const ITEMS = 'id,text\na,🏆 First <b>letter</b>. It ends.\nb,Second letter.\nc,Third letter.\n';

async function openDesk(study, env = {}) {
  const window = await openWindow({ args: [study.path], env: { ...study.env, ...env } });
  await window.click('Label');
  await window.shows(/labelled by coder/);
  return window;
}

async function withMicrophone(t) {
  const study = await scratchStudy(t, TOPIC, ITEMS);
  const microphone = await openMicrophone(study.dir);
  t.after(microphone.close);
  const record = async () => {
    const window = await openDesk(study, microphone.env);
    await window.press('r');
    await window.shows(/Recording/);
    return window;
  };
  return { study, microphone, record };
}

const labels = (study) => study.exported('labels').map(({ item, value }) => [item, value]);

test('speech becomes a label, a verbatim transcript, signals and audio that plays', async (t) => {
  const { study, microphone, record } = await withMicrophone(t);
  await using(record(), async (window) => {
    await microphone.say(clip('thinking'));
    await window.shows(/Heard “I label this roads/);
    await window.press('r');
    await window.shows(/[12] fillers? · 1 hedge · 1 silence/);

    await window.press('p');
    await until('a word to be played', () => window.run('return document.querySelector(".current")?.innerText'));
    await window.click('Correct this line');
    await window.run(`const field = document.activeElement;
      field.value = 'Um, a kerb.';
      field.dispatchEvent(new Event('input', { bubbles: true }));`);
    await window.press(KEYS.enter);
    await window.shows(/corrected Um, a kerb/);

    const [row] = study.exported('thinkaloud');
    assert.deepEqual([row.item, row.label, row.fillers_by_word.um, row.silent_segments], ['a', 'roads', 1, 1]);
    assert.match(row.text, /^Um, this letter is about a broken pavement\. .h, maybe/);
    assert.match(row.corrected, /^Um, a kerb\. .h, maybe/);
    assert.match(study.moot('transcribe', `${study.path}/${row.audio[0]}`), /broken pavement/);

    await window.click('Results');
    await window.click('a 🏆 First');
    await window.shows(/broken pavement/);
    await window.click('Erase…');
    await window.click('Erase', -1);
    await until('the erasure', async () => !study.exported('thinkaloud').length);
    assert.deepEqual(labels(study), [['a', 'roads']]);
  });
});

test('words go to the item that they were spoken on, and never override a later key', async (t) => {
  const { study, microphone, record } = await withMicrophone(t);
  await using(record(), async (window) => {
    await microphone.say(clip('parks'));
    await window.press(KEYS.right);
    await window.shows(/for item a/);

    await microphone.say(clip('parks'));
    await window.press('1');
    await window.shows(/Third letter/);
    await microphone.say(clip('negated'));
    await sleep(600);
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
});

test('recording goes on after an erasure, and “next item” waits for someone who is typing', async (t) => {
  const { study, microphone, record } = await withMicrophone(t);
  await using(record(), async (window) => {
    await microphone.say(clip('negated'));
    await window.shows(/would not label/);
    study.moot('erase', '--coder', 'coder', '--all');
    await window.press('t');
    await microphone.say(clip('next'));
    await window.shows(/0:0\d\s+Next item/);
    await sleep(300);
    assert.match(await window.text(), /First <b>/);
    assert.doesNotMatch(await window.text(), /would not label/);
  });
});

test('audio and labels survive kill -9, and what was not transcribed is transcribed', async (t) => {
  const { study, microphone, record } = await withMicrophone(t);
  await using(record(), async (window) => {
    await window.press('2');
    await window.shows(/Second letter/);
    await microphone.say(clip('parks'));
    await sleep(150);
    window.kill();
  });
  await until('the crash to show', async () => study.moot('status', '--json').includes('not yet transcribed'));
  await using(openDesk(study), async (window) => {
    await window.shows(/Second letter[^]*My answer is parks/);
    assert.deepEqual(labels(study), [
      ['a', 'rents'],
      ['b', 'parks'],
    ]);
  });
});

test('a silent, unplugged or absent microphone is named, and the keys go on', async (t) => {
  const { study, microphone, record } = await withMicrophone(t);
  await using(record(), async (window) => {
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
  await using(openDesk(study), async (window) => {
    const press = async (keys) => {
      for (const key of keys) await window.press(key);
    };
    await window.shows(/🏆 First <b>letter<\/b>/);
    await press(['.', '.', 'z', '1', '3', '2', '1', '2', KEYS.enter, 'y']);
    await until('the text field', () => window.run('return document.activeElement.name === "answer"'));
    await press([...'fuss', KEYS.enter]);
    await window.shows(/Second letter/);
    await press(['/', ...'31', KEYS.enter, KEYS.down, '2', 'f', 't', ...'why', KEYS.escape, 's']);
    await window.shows(/Third letter/);

    assert.deepEqual(
      labels(study).map(([, value]) => value),
      ['kind 30', '1', ['x', 'z'], true, 'fuss', 'kind 31', ['y']],
    );
    assert.equal(study.exported('labels')[0].evidence, 'It ends.');
    const { flagged, skipped, note, seconds } = study.exported('notes')[1];
    assert.deepEqual([flagged, skipped, note, seconds > 0], [true, true, 'why', true]);
  });
});
