// The messages between extension and relay. `relay/src/wire/link.rs` is the other half, and explains each.

export const PROTOCOL_VERSION = 1;

export type Params = Record<string, unknown>;

export interface TabCommand {
  id: number;
  tab: number;
  sessionId?: string;
  method: string;
  params: Params;
}

export type TabKind = 'named' | 'popup' | 'shared';

export interface TabInfo {
  tab: number;
  targetId: string;
  windowId: number;
  url: string;
  title: string;
  kind: TabKind;
  name?: string;
  opener?: number;
  refCeiling: number;
}

export interface Bounds {
  left?: number;
  top?: number;
  width?: number;
  height?: number;
  windowState?: `${chrome.windows.WindowState}`;
}

export interface UploadedFile {
  name: string;
  type: string;
  lastModified: number;
  /** Base64, each on its own. */
  pieces: string[];
}

/** The user's decisions. A denial beats everything else. */
export interface Policy {
  allowed: string[];
  denied: string[];
  rawClients: 'unasked' | 'approved' | 'denied';
  approveApps: boolean;
  approvedApps: string[];
  blockedApps: string[];
}

export interface App {
  name: string;
  raw: boolean;
}

export interface ConsentRequest {
  kind: 'site' | 'raw' | 'app';
  site?: string;
  app: string;
}

export interface Asking {
  message: string;
  point: boolean;
  waitMs: number;
}

export type Outcome = 'done' | 'declined';

/** `mcp/src/tools/person/extension.rs` is the other half. */
export type OwnRequest =
  ({ op: 'ask' } & Asking) | { op: 'leave' | 'withdraw'; id: string } | { op: 'proxy' | 'restartTab' };

export interface Calls {
  open: { url: string; name: string | null; newWindow: boolean; refCeiling: number };
  revive: { tab: number };
  attach: { tab: number; setup: TabCommand[] };
  release: { tab: number };
  close: { tab: number };
  activate: { tab: number };
  name: { tab: number; name: string };
  forget: { name: string };
  leaseRefs: { tab: number; refCeiling: number };
  inAnyTab: { method: string; params: Params };
  window: { windowId: number; bounds: Bounds | null; contents: { width: number | null; height: number | null } };
  setFiles: { tab: number; sessionId: string | null; node: Params; files: UploadedFile[] };
  cancelDownload: { guid: string };
  welcome: { profile: string; problem?: string | null };
  overview: { apps: App[]; requests: ConsentRequest[] };
  own: { tab?: number; app: string; request: OwnRequest };
}

export type Call = { [Method in keyof Calls]: { method: Method; params: Calls[Method] } }[keyof Calls];
export type Request = TabCommand | { id: number; call: Call };

export type Notice =
  | { kind: 'tab'; info: TabInfo }
  | { kind: 'tabGone'; tab: number }
  | { kind: 'detached'; tab: number; error?: CdpError }
  | { kind: 'stopped'; stopped: boolean }
  | { kind: 'policy'; policy: Policy }
  | { kind: 'rename'; name: string }
  | { kind: 'downloadStarted'; tab: number; guid: string; frameId: string; url: string; suggestedFilename: string }
  | { kind: 'downloadFinished'; guid: string; path?: string; bytes: number };

export interface CdpError {
  code: number;
  message: string;
  data?: string;
}

export type Item =
  | { id: number; result: unknown }
  | { id: number; error: CdpError }
  | { tab: number; sessionId?: string; method: string; params: unknown }
  | { notice: Notice };

export interface Introduction {
  profileId: string;
  brand: string;
  managed: boolean;
  product: string;
  userAgent: string;
  fileAccess: boolean;
  stopped: boolean;
  policy: Policy;
  tabs: TabInfo[];
  closedNames: string[];
}
