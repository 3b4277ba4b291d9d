// A run in a host's browser, through a reload of the page.

import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { test } from 'node:test';
import { launch, serve } from './support/browser.js';
import { scriptedJurors } from './support/jurors.js';
import { scratchStudy } from './support/scratch.js';
import { until } from './support/window.js';

const TOPIC = ' [{ id: topic, type: single, question: What?, categories: [{ value: travel }, { value: food }] }]';
const TRACE = { id: 'sum', problem: 'What is 2 + 3?', steps: ['Add the two numbers.', 'That gives 6.'], answer: '6' };

/** `fault` is asked about each call that holds a study's text, and may give "hang" or "prose". */
async function host(t, fault) {
  const study = await scratchStudy(t, TOPIC, 'id,text\n1,First text.\n2,Second text.\n3,Third text.');
  study.env.OLLAMA_HOST = await scriptedJurors(t, fault);
  await writeFile(`${study.path}/study.yaml`, 'jury: { members: [strict] }\ntraces: { members: [strict, fair] }');
  await writeFile(`${study.dir}/trace.jsonl`, JSON.stringify(TRACE));
  study.moot('import', 'traces', `${study.dir}/trace.jsonl`);
  const served = await serve(t, study);
  return (await launch(t, { recording: false }))(served.host_link);
}

test('the codebook jury keeps its progress and its Pause', async (t) => {
  let [hangs, closed] = [true, false];
  const { page, click, shows, text } = await host(t, (said, response) => {
    if (!hangs || !said.includes('Third')) return;
    response.on('close', () => (closed = true));
    return 'hang';
  });
  await click('Jury');
  await click('Run the jury');
  await shows(/2 of 3/);
  await page.reload();
  await shows(/2 of 3[^]*waiting \d+ s for strict:latest on item 3/);
  assert.doesNotMatch(await text(), /Another window|left/);
  await click('Pause');
  await until('the request to close', async () => closed);
  hangs = false;
  await click('Resume');
  await shows(/All 3 items\s+are decided/);
});

test('the reasoning jury keeps its Pause, and then its failures and their retry', async (t) => {
  let fault = 'hang';
  const { page, click, shows } = await host(t, (said) => (said.includes('"fair') ? fault : undefined));
  await click('Traces');
  await click('Judge');
  await click('Judge the traces');
  await shows(/Judging/);
  await page.reload();
  await shows(/Judging/);
  await click('Pause');
  fault = 'prose';
  await click('Judge the traces');
  await shows(/Retry failed calls/);
  await page.reload();
  await shows(/Retry failed calls[^]*fair, trace sum: the reply is outside the schema/);
  fault = undefined;
  await click('Retry failed calls');
  await shows(/Finished/);
  await page.getByRole('button', { name: 'Retry failed calls' }).waitFor({ state: 'detached' });
});
