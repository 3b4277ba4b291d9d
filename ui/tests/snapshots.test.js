// Restoring a study that will not open.

import { writeFile } from 'node:fs/promises';
import { test } from 'node:test';
import { scratchStudy, TOPIC } from './support/scratch.js';

test('a damaged study is restored from a snapshot, and then opens', async (t) => {
  const study = await scratchStudy(t, TOPIC, 'id,text\n1,First letter.');
  await writeFile(`${study.path}/study.sqlite`, 'junk');
  await using window = await study.open();
  await window.shows(/study.sqlite is damaged/);
  await window.click('Restore from');
  await window.click('Items');
  await window.shows(/First letter/);
});
