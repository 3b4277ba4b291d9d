// Backups and archives in the real window.

import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { scratchStudy } from './support/scratch.js';
import { openWindow } from './support/window.js';

test('a study is backed up and archived, and the archive opens', async (t) => {
  const study = await scratchStudy(
    t,
    '\n  - { id: urgent, type: boolean, question: Is it urgent? }',
    'id,text,year,sender\n1,First letter.,2020,north\n2,Second letter.,2021,south',
  );
  await study.importLabels('human', 'id,coder,urgent\n1,east,yes\n2,east,no\n1,west,yes\n2,west,no');

  {
    await using window = await study.open();
    await window.click('Back up');
    await window.type('Save as', study.path);
    await window.click('Back up');
    await window.shows(/is not an empty folder/);
    await window.type('Save as', `${study.dir}/copy`);
    await window.click('Back up');
    await window.shows(/Copied the study, with 2 items/);
    await window.click('Done');

    await window.click('Results');
    await window.click('Archive');
    await window.click('Export');
    await window.shows(/Wrote an archive/);
    await window.click('Done');
    await window.click('Archive');
    await window.click('The items’ texts');
    await window.click('year');
    await window.type('Save as', `${study.dir}/archive`);
    await window.click('Export');
    await window.shows(/person-1 is east, person-2 is west/);
    await window.click('Done');

    await window.click('Export');
    await window.click('Report');
    await window.click('Export');
    await window.shows(/The report does not say who is who: person-1 is east/);
    await window.click('Done');
    assert.doesNotMatch(await readFile(`${study.dir}/report.html`, 'utf8'), /\bwest\b/);
    await window.click('Export');
    await window.click('Report');
    await window.click('Include coders’ names');
    await window.type('Save as', `${study.dir}/named.html`);
    await window.click('Export');
    await window.shows(/Wrote the report/);
    assert.match(await readFile(`${study.dir}/named.html`, 'utf8'), /\bwest\b/);
  }
  await using window = await openWindow({ args: [`${study.dir}/archive`], env: study.env });
  await window.click('Results');
  await window.shows(/person-2/);
  const items = await readFile(`${study.dir}/archive/items.csv`, 'utf8');
  assert.match(items, /First letter\..*2020/);
  assert.doesNotMatch(items, /north/);
});
