// Rooms and assignments in real browsers, against `moot serve`.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { askToJoin, launch, PHONE, serve } from './support/browser.js';
import { alpha, conformity, currentVotes } from './support/measures.js';
import { scratchStudy } from './support/scratch.js';

const VALUES = ['roads', 'rents', 'parks'];
const TOPIC = `
  - id: topic
    type: single
    question: What is it about?
    categories:
      - { value: roads, definition: Streets and traffic. }
      - { value: rents, definition: The cost of a home. }
      - { value: parks, definition: Green places. }`;
const ITEMS = `id,text
a,First <b>letter</b> <img src=x onerror=alert(1)>. It ends.
b,Second letter. It goes on.
c,Third letter. It goes on.
d,Fourth letter. It goes on.
`;
const WEST = '<i>west</i>';
const ROUNDS = [
  { blind: { coder: 'roads', north: 'roads', south: 'roads', [WEST]: 'rents' }, after: { [WEST]: 'roads' } },
  { blind: { coder: 'rents', north: 'parks', south: 'rents' }, after: { [WEST]: 'rents' } },
  { blind: { coder: 'parks', north: 'parks', south: 'roads', [WEST]: 'roads' }, after: { south: 'parks' } },
  { blind: { coder: 'parks', north: 'parks', south: 'parks', [WEST]: 'parks' }, after: {} },
];

async function hosted(t, variables = TOPIC, prepare = () => {}) {
  const study = await scratchStudy(t, variables, ITEMS);
  await prepare(study);
  const [server, visit] = await Promise.all([serve(t, study), launch(t)]);
  const host = await visit(server.host_link);
  await host.click('Rooms');
  return { study, server, visit, host };
}

const linkOn = async (host) => (await host.shows(/https:\S+#join=[A-Z]{6}/))[0];

async function openRoom(host, choose) {
  await host.click('Open a room');
  await choose();
  await host.click('Open the room');
  return linkOn(host);
}

async function nameItems(host, ids) {
  await host.page.getByRole('combobox', { name: 'Items' }).selectOption('ids');
  await host.type('Ids', ids);
}

async function selectText(person, from, to) {
  await person.page.locator('.text p').evaluate(
    (paragraph, [from, to]) => {
      const text = [...paragraph.childNodes].find(({ nodeName, data }) => nodeName === '#text' && data);
      globalThis.getSelection().setBaseAndExtent(text, from, text, to);
    },
    [from, to],
  );
}

/** Apart from the codebook and the person's own vote, no reply may name a category. */
async function assertBlind(person, ownVote) {
  const received = await person.received();
  const owns = new Set(received.map((reply) => reply?.view?.round?.own).filter(Boolean));
  assert.deepEqual([...owns], ownVote ? [ownVote] : []);
  assert.ok(received.some((reply) => reply?.events?.some(({ event }) => event === 'voted')));
  const rest = JSON.stringify(received, (key, value) => (['categories', 'own'].includes(key) ? undefined : value));
  assert.doesNotMatch(rest, new RegExp(VALUES.join('|')));
}

test('a whole meeting, blind until each reveal and through a crash', async (t) => {
  const { study, server, visit, host } = await hosted(t);
  assert.equal(host.page.url(), `${server.address}/`);
  const link = await openRoom(host, () => nameItems(host, 'a, b, c, d'));
  await host.shows(new RegExp(server.fingerprint));

  const stranger = await visit(server.address);
  await stranger.type('Code', 'AAAAAA');
  await stranger.type('Your name', 'east');
  await stranger.click('Ask to join');
  await stranger.shows(/No open room has that code/);
  await stranger.type('Code', link.slice(-6).toLowerCase());
  await stranger.click('Ask to join');
  await host.click('Turn away');
  await stranger.shows(/You are not in this room/);
  assert.doesNotMatch(JSON.stringify(await stranger.received()), /letter|What is it about/);
  await stranger.page.close();

  const people = {
    coder: host,
    north: await askToJoin(visit, link, 'north'),
    south: await askToJoin(visit, link, 'south'),
    [WEST]: await askToJoin(visit, link, WEST, PHONE),
  };
  const { north, south, [WEST]: west } = people;
  const everyone = (work) => Promise.all(Object.entries(people).map(([name, person]) => work(person, name)));
  const allSee = (pattern) => everyone((person) => person.shows(pattern));
  const vote = (name, value) =>
    name === WEST
      ? west.page.getByRole('button', { name: value }).tap()
      : people[name].press(`${VALUES.indexOf(value) + 1}`);
  await host.click('Admit all 3');
  await host.click('Go to the room');
  await allSee(/First <b>letter<\/b> <img src=x[^]*<i>west<\/i>[^]*Streets and traffic/);

  async function crashWhile(voting) {
    await Promise.all([host, north].map((person) => person.shows(/Your vote is in/)));
    await server.kill();
    await allSee(/Reconnecting/);
    await voting();
    await south.shows(/Sending your vote/);
    await server.start();
    await allSee(/^(?![^]*Reconnecting)/);
  }

  for (const [position, { blind, after }] of ROUNDS.entries()) {
    await allSee(new RegExp(`Item ${position + 1} of 4`));
    if (position) await everyone((person) => person.received());
    for (const [name, value] of Object.entries(blind)) {
      if (position === 1 && name === 'south') await crashWhile(() => vote(name, value));
      else await vote(name, value);
    }
    await allSee(new RegExp(`${Object.keys(blind).length} of 4 have voted`));
    await everyone((person, name) => assertBlind(person, blind[name]));
    const marked = (person) => person.page.locator('.choice[aria-pressed=true] strong').allInnerTexts();
    assert.deepEqual([await marked(host), await marked(north)], [[], [blind.north]]);

    await host.press('r');
    await allSee(/Revealed/);
    for (const [name, value] of Object.entries(after)) {
      await vote(name, value);
      await allSee(new RegExp(`${name}\\s+${blind[name] ? `was ${blind[name]}` : 'late'}`));
    }
    if (position === 0) {
      await north.press('t');
      await north.page.keyboard.type('It says <u>1 street</u>.\n');
      await allSee(/north It says <u>1 street<\/u>/);
      assert.deepEqual(await everyone(({ page }) => page.locator('main :is(b, i, u, img)').count()), [0, 0, 0, 0]);
      await north.press('Escape');
      await south.click('Note');
      await south.page.getByLabel('What the note is on').selectOption('on roads');
      await south.page.getByRole('textbox').fill('Pavements count too.');
      await south.press('Enter');
      await south.press('Escape');
      await Promise.all([west.page.reload(), host.page.reload()]);
      await host.shows(/Item 1 of 4[^]*Pavements count too/);
      await west.shows(/1 street[^]*Pavements count too/);
      assert.equal(await west.page.locator('main').evaluate((main) => main.scrollWidth), PHONE.viewport.width);
    }
    await host.click(position < 3 ? 'Next item' : 'Finish');
  }
  await host.click('Close and sum up');

  const alphaOf = (votes) => alpha(ROUNDS.map((round) => Object.values(votes(round))));
  const [blind, current] = [alphaOf(({ blind }) => blind), alphaOf(currentVotes)];
  const [first, second, lift] = [blind, current, current - blind].map((figure) => figure.toFixed(2));
  await allSee(new RegExp(`Summary[^]*Blind\\s+${first}[^]*After talk\\s+${second}[^]*Lift \\+${lift}`));
  const { meter } = (await north.received()).find((reply) => reply?.advice);
  assert.ok(Math.abs(meter.blind.value - blind) < 1e-9 && Math.abs(meter.current.value - current) < 1e-9);
  for (const name of Object.keys(people)) await west.shows(new RegExp([name, ...conformity(ROUNDS, name)].join('\t')));

  const stored = study.exported('rooms').filter(({ event }) => event === 'voted' || event === 'changed');
  const cast = ROUNDS.flatMap(({ blind, after }) => [...Object.entries(blind), ...Object.entries(after)]);
  assert.deepEqual(stored.map(({ by, value, to }) => [by, to ?? value]).sort(), cast.sort());

  await host.click('Take to the codebook', host.page.getByRole('region', { name: 'Still in dispute' }));
  await host.shows(/stayed split between parks and r\w+[^]*letter/);
  await host.click('Rooms');
  await host.click('Take to the codebook', host.page.getByRole('region', { name: 'Notes for the codebook' }));
  await host.click('Add to the definition of roads');
  assert.equal(await host.page.getByLabel('Definition 1').inputValue(), 'Streets and traffic. Pavements count too.');
});

test('every type of variable is voted on from the keyboard', async (t) => {
  const { host } = await hosted(
    t,
    `
  - { id: stars, type: ordinal, question: How many?, categories: [{ value: 0 }, { value: 1 }, { value: 2 }] }
  - { id: tags, type: multiple, question: Which tags?, categories: [{ value: x }, { value: y }, { value: z }] }
  - { id: urgent, type: boolean, question: Urgent? }
  - { id: gist, type: text, question: The gist? }`,
  );
  for (const [variable, keys, answer] of [
    ['stars', '20', '0'],
    ['tags', '3212\n', 'x + z'],
    ['urgent', 'y2', 'No'],
    ['gist', '/a fuss\n', 'a fuss'],
  ]) {
    await openRoom(host, () => host.page.getByRole('combobox', { name: 'Question' }).selectOption(variable));
    await host.click('Go to the room');
    await host.page.keyboard.type(keys);
    await host.shows(/1 of 1 has voted/);
    await host.press('r');
    assert.equal(await host.page.locator('.answer').innerText(), answer);
    await host.click('All rooms');
  }
});

test('a coder labels an assignment on a phone, while a trainee watches', async (t) => {
  const { study, server, visit, host } = await hosted(t);
  await host.click('Team');
  await host.click('Assign items');
  await host.type('Coders’ names', 'coder-a\ncoder-b');
  await host.type('Percent', '100');
  await host.click(/^Assign$/);
  await host.click('Make the team’s code');
  const coder = await askToJoin(visit, await linkOn(host), 'coder-a', PHONE);
  await host.click('Same person: admit');
  await coder.shows(/0 of 4 labelled by coder-a/);
  assert.doesNotMatch(await coder.text(), /Think aloud|Codebook/);

  await coder.click('All rooms');
  const link = await openRoom(coder, () => coder.page.getByRole('radio', { name: 'Shadow' }).check());
  const trainee = await askToJoin(visit, link, 'trainee');
  await host.click('Meetings');
  await host.click('coder-a at work');
  await host.click('Admit');
  await trainee.shows(/coder-a has no item on the desk/);
  await coder.click('Go to the room');
  await coder.click('Go to your desk');
  await coder.shows(/watched by .*trainee/);

  const [, id] = await coder.shows(/Item 1 · (\w)/);
  const opening = (await coder.page.locator('.text p').innerText()).slice(0, 5);
  await selectText(coder, 0, 5);
  await coder.page.getByRole('button', { name: 'Mark as evidence' }).tap();
  assert.equal(await trainee.page.locator('mark').innerText(), opening);
  await coder.click('rents');
  await trainee.shows(new RegExp(`${id} was labelled\\s+rents`));

  await server.kill();
  await server.start();
  await coder.click('parks');
  await coder.shows(/2 of 4 labelled/);
  await trainee.shows(/was labelled\s+parks/);
  await host.click('All rooms');
  await host.click('Team');
  await host.shows(/coder-a.*\s+2 of 4/);
  const labels = study.exported('labels');
  assert.deepEqual(labels.map(({ coder, value }) => `${coder} ${value}`).sort(), ['coder-a parks', 'coder-a rents']);
  assert.equal(labels.find(({ item }) => item === id).evidence, opening);

  await host.click('Codebook');
  await host.type('Definition 1', 'Streets alone.');
  await host.click('Save codebook');
  await host.page.getByLabel('Set them aside').check();
  await host.click(/^Save$/);
  await host.shows(/are set aside/);
  await coder.click('roads');
  await coder.shows(/changed the codebook[^]*Streets alone/);
  assert.ok(!study.exported('labels').some(({ value }) => value === 'roads'));
});

test('a huddle shows the coders’ evidence, and its new host records the outcome', async (t) => {
  const { study, visit, host } = await hosted(t, TOPIC, ({ importLabels }) =>
    importLabels(
      'human',
      'id,coder,topic,evidence',
      'a,north,roads,',
      'a,south,roads,',
      'b,north,rents,Second letter.',
      'b,south,parks,It goes on.',
    ),
  );
  const link = await openRoom(host, () => host.page.getByRole('radio', { name: 'Huddle' }).check());
  const north = await askToJoin(visit, link, 'north');
  await host.click('Same person: admit');
  await host.click('Go to the room');
  await host.click('People');
  await host.click('Make north the host');
  await host.click('Done');

  await north.shows(/Item 1 of 1 · b/);
  await north.press('2');
  await host.press('3');
  await north.shows(/2 of 2 have voted/);
  assert.equal(await north.page.locator('mark').count(), 0);
  await north.click('Reveal');
  await host.shows(/stored labels[^]*north\s+rents[^]*south\s+parks/);
  assert.deepEqual(await host.page.locator('mark').allInnerTexts(), ['Second letter.', 'It goes on.']);
  await north.click('Record parks as the outcome');
  await host.shows(/Adjudicated label:\s+parks/);
  const settled = study.exported('labels').filter(({ coder }) => coder === 'adjudicated');
  assert.deepEqual(
    settled.map(({ item, value }) => [item, value]),
    [['b', 'parks']],
  );

  await host.click('People');
  await host.click('Make coder the host');
  await host.click('Remove north');
  await north.shows(/You are not in this room/);
});
