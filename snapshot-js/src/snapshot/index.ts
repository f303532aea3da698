import type { Host } from '../host.ts';

export const snapshotMethods = {};

export async function beforeAction(_viewer: string, _host: Host): Promise<void> {}

export async function changesInFrame(_viewer: string, _host: Host): Promise<unknown> {
  return null;
}
