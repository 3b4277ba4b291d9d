// Times a vote from its sending to every other screen, with 50 members over HTTPS on loopback and the host labelling.
// Two of the members are real pages, timed until their DOM shows the vote. Usage: node ui/bench/rooms.js

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Agent, request } from 'node:https';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { askToJoin, launch, NAME, serve } from '../tests/support/browser.js';
import { scratchStudy } from '../tests/support/scratch.js';
import { until } from '../tests/support/window.js';
import { report } from './quantiles.js';

const [MEMBERS, PAGES, ITEMS, LABEL_EVERY_MS] = [50, 2, 10_000, 200];
const PACES = [
  { what: 'all vote within 10 s', millis: 10_000, rounds: 3 },
  { what: 'all vote within 1 s', millis: 1000, rounds: 5 },
];
const VALUES = ['roads', 'rents', 'parks'];
const TOPIC = `
  - { id: topic, type: single, question: What about?, categories: [${VALUES.map((value) => `{ value: ${value} }`)}] }`;

const now = () => performance.timeOrigin + performance.now();

/** One person's connections to the server. */
function client({ port }, secret) {
  const agent = new Agent({ keepAlive: true, timeout: 8000, rejectUnauthorized: false, noDelay: true });
  const headers = { Host: `${NAME}:${port}`, Authorization: `Bearer ${secret}` };
  async function send(method, path, body) {
    const [response] = await once(
      request({ host: '127.0.0.1', port, method, path, agent, headers }).end(body),
      'response',
    );
    if (response.statusCode !== 200) throw new Error(JSON.stringify(await json(response)));
    return response;
  }
  return {
    call: async (command, params = null) => json(await send('POST', '/api/call', JSON.stringify({ command, params }))),
    async follow(room, take) {
      const lines = createInterface(await send('GET', `/api/events?room=${room}&after=0`));
      lines.on('line', (line) => line.startsWith('data:') && take(JSON.parse(line.slice('data:'.length))));
      lines.on('error', () => {});
    },
  };
}

/** In a page: notes when each name first shows as having voted. */
function watchVoters() {
  const { document, MutationObserver } = globalThis;
  globalThis.shown = {};
  new MutationObserver(() => {
    const at = performance.timeOrigin + performance.now();
    for (const name of document.querySelectorAll('.voted bdi')) globalThis.shown[name.textContent] ??= at;
  }).observe(document.body, { subtree: true, attributeFilter: ['class'] });
}

async function keepLabelling(host, times, isDone) {
  let { view } = await host.call('open_desk', { pile: 'all', reveal: false });
  while (!isDone()) {
    const started = now();
    view = await host.call('act_at_desk', { act: 'label', item: view.item.key, variable: 0, value: 'roads' });
    times.push(now() - started);
    await sleep(LABEL_EVERY_MS);
  }
}

const cleanUps = [];
const t = { after: (work) => cleanUps.unshift(work) };
try {
  const rows = Array.from({ length: ITEMS }, (_, index) => `${index},Letter ${index}. ${'It goes on. '.repeat(20)}`);
  const server = await serve(t, await scratchStudy(t, TOPIC, `id,text\n${rows.join('\n')}`));
  const [host, visit] = [client(server, server.token), await launch(t, { recording: false })];
  const room = await host.call('create_room', { kind: 'norming', count: 20 });
  const act = (person, act) => person.call('act_in_room', { room, request: randomUUID(), ...act });
  const { link } = await host.call('invitation', room);

  const sent = {};
  let toStreams = [];
  const [voters, pages] = [[], []];
  const listen = (person, name) =>
    person.follow(room, ({ events }) => {
      for (const { event, by } of events) if (event === 'voted' && by !== name) toStreams.push(now() - sent[by]);
    });
  await listen(host, 'coder');
  for (let index = 0; index < MEMBERS + PAGES; index++) {
    const name = `coder-${index}`;
    if (index < MEMBERS) {
      const voter = { name, ...client(server, randomUUID()) };
      await voter.call('join_room', { code: link.slice(-6), name });
      await listen(voter, name);
      voters.push(voter);
    } else pages.push(await askToJoin(visit, link, name));
    await act(host, { act: 'admit', name });
  }
  for (const { page, shows } of pages) await shows(/Item 1 of/).then(() => page.evaluate(watchVoters));

  let [position, done] = [0, false];
  const labels = [];
  const labelling = keepLabelling(host, labels, () => done);
  for (const { what, millis, rounds } of PACES) {
    const toPages = [];
    toStreams = [];
    for (let round = 1; round <= rounds; round++) {
      await Promise.all(
        voters.map(async (voter, index) => {
          await sleep(Math.random() * millis);
          sent[voter.name] = now();
          await act(voter, { act: 'vote', position, value: VALUES[(position + Number(index % 5 === 0)) % 3] });
        }),
      );
      // Each vote goes to the other voters and to the host.
      await until('every stream to have every vote', async () => toStreams.length === round * MEMBERS * MEMBERS);
      for (const { page, shows } of pages) {
        await shows(new RegExp(`${MEMBERS} of \\d+ have voted`));
        const shown = await page.evaluate(() => globalThis.shown);
        toPages.push(...voters.map(({ name }) => shown[name] - sent[name]));
      }
      await act(host, { act: 'reveal', position });
      await act(host, { act: 'go', position: ++position });
      for (const { page, shows } of pages) {
        await shows(new RegExp(`Item ${position + 1} of`));
        await page.evaluate(() => void (globalThis.shown = {}));
      }
      await sleep(1000);
    }
    report(`${what}: vote to each other stream, ms`, toStreams);
    report(`${what}: vote to each page's DOM, ms`, toPages);
  }
  done = true;
  await labelling;
  report('the host’s label meanwhile, ms', labels);
} finally {
  for (const work of cleanUps) await work();
}
