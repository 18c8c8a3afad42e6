// `node --import pear-typescript` runs TypeScript with nothing installed. A Node
// that cannot strip types itself has Pear do it.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import module from 'node:module';
import { fileURLToPath } from 'node:url';
import { isMainThread } from 'node:worker_threads';

if (isMainThread && !process.features.typescript) module.register(import.meta.url);

export async function load(url, context, next) {
  if (!new URL(url).pathname.endsWith('.ts')) return next(url, context);
  const pear = readFileSync(new URL('pear-path', import.meta.url), 'utf8');
  const source = execFileSync(pear, ['eval', 'strip-types', fileURLToPath(url)], { stdio: 'pipe' });
  return { format: 'module', source, shortCircuit: true };
}
