// Prints Moot's licences, and those of the libraries and fonts that its programs contain.

import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const read = (...path) => readFileSync(join(...path), 'utf8');
const cargo = (words) => execFileSync('cargo', words.split(' '), { cwd: root, encoding: 'utf8', maxBuffer: 1e9 });

function crates() {
  const linked = new Set(
    cargo('tree --locked --workspace --edges normal,no-proc-macro --prefix none').match(/^\S+ v\S+/gm),
  );
  return JSON.parse(cargo('metadata --locked --format-version 1 --filter-platform host-tuple'))
    .packages.filter(({ name, version, source }) => source && linked.has(`${name} v${version}`))
    .map((crate) => ({ ...crate, dir: dirname(crate.manifest_path) }));
}

function npmPackages() {
  return Object.keys(JSON.parse(read(root, 'ui/package.json')).dependencies)
    .map((name) => join(root, 'ui/node_modules', name))
    .map((dir) => ({ ...JSON.parse(read(dir, 'package.json')), dir }));
}

/** Also one folder down, where a crate keeps the C library that it wraps. */
function texts(dir, depth = 1) {
  return readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
    if (entry.isDirectory()) return depth ? texts(join(dir, entry.name), depth - 1) : [];
    return /^(licen[cs]e|copying|notice)(?!.*\.(rs|js)$)/i.test(entry.name) ? [read(dir, entry.name).trim()] : [];
  });
}

const libraries = [...crates(), ...npmPackages()];
const users = new Map();
for (const { name, dir } of libraries) {
  for (const text of texts(dir)) users.set(text, new Set(users.get(text)).add(name));
}
const sections = [
  'Moot is licensed under the MIT licence or the Apache License 2.0, at your choice.',
  ...texts(root, 0),
  'It contains these, whose sources are on crates.io and npmjs.com:\n\n' +
    libraries.map(({ name, version, license }) => `${name} ${version}: ${license ?? 'see below'}`).join('\n'),
  ...[...users].map(([text, names]) => `From ${[...names].join(', ')}:\n\n${text}`),
];
console.log(sections.join(`\n\n${'-'.repeat(80)}\n\n`));
