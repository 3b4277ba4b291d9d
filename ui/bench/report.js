// Times the Results screen in the real window, from the click to the first frame with its figures.
// Usage: node ui/bench/report.js STUDY

import { setTimeout as sleep } from 'node:timers/promises';
import { openWindow, until } from '../tests/support/window.js';

const OPEN = `
  window.opened = undefined;
  const started = performance.now();
  [...document.querySelectorAll('nav button')].find((button) => button.innerText.startsWith('Results')).click();
  const look = () =>
    requestAnimationFrame(() => (document.querySelector('main table') ? (window.opened = performance.now() - started) : look()));
  look();`;

const window = await openWindow({ args: [process.argv[2]] });
try {
  const times = [];
  for (let turn = 0; turn < 9; turn++) {
    await window.click('Home');
    await sleep(500);
    await window.run(OPEN);
    await sleep(500);
    times.push(Math.round(await until('the report', () => window.run('return window.opened'))));
  }
  console.log(
    JSON.stringify({ what: 'click to the report, ms', first: times[0], median: times.toSorted((a, b) => a - b)[4] }),
  );
} finally {
  await window.close();
}
