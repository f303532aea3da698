// The conformance suite imports `globSync` from `fs`, which Node 20 lacks, for a command that is not used here.
import { register } from 'node:module';
import { isMainThread } from 'node:worker_threads';

if (isMainThread) register(import.meta.url);

export function resolve(specifier, context, next) {
  if (specifier !== 'fs' || !context.parentURL?.includes('/conformance/dist/')) return next(specifier, context);
  return { url: 'data:text/javascript,export * from "node:fs"; export const globSync = null', shortCircuit: true };
}
