// What this browser tells a relay about itself.
import { policyFor } from '../consent/policy.ts';
import { store } from '../store.ts';
import { describe, tabsOf } from '../tabs/registry.ts';
import type { Pairing } from './pairing.ts';
import type { Introduction } from './protocol.ts';

interface UserAgentData {
  getHighEntropyValues(hints: string[]): Promise<{ fullVersionList: { brand: string; version: string }[] }>;
}

const BRANDS: Record<string, string> = { 'Google Chrome': 'chrome', 'Microsoft Edge': 'edge', Brave: 'brave' };

export async function prepareIntroduction(port: number, { managed }: Pairing): Promise<() => Introduction> {
  const { userAgent, userAgentData } = navigator as Navigator & { userAgentData: UserAgentData };
  const [{ fullVersionList }, fileAccess] = await Promise.all([
    userAgentData.getHighEntropyValues(['fullVersionList']),
    chrome.extension.isAllowedFileSchemeAccess(),
  ]);
  const version =
    fullVersionList.find(({ brand }) => brand === 'Chromium')?.version ?? /Chrome\/(\S+)/.exec(userAgent)?.[1];
  return () => ({
    profileId: store.profileId,
    brand: fullVersionList.map(({ brand }) => BRANDS[brand]).find(Boolean) ?? 'chromium',
    managed,
    product: `Chrome/${version}`,
    userAgent,
    fileAccess,
    stopped: store.stopped,
    policy: policyFor(port),
    tabs: tabsOf(port).map(describe),
    closedNames: store.closedPages.filter((page) => page.port === port).map((page) => page.name),
  });
}
