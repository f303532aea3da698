// The two places where a command's parameters are changed on their way to Chrome.
import type { Params } from '../link/protocol.ts';

interface ScriptSites {
  loopback: boolean;
  patterns: string[];
  denied?: string[];
}

export function prepared(method: string, params: Params): Params {
  if (method === 'Runtime.callFunctionOn' && Array.isArray(params.arguments)) {
    return { ...params, arguments: params.arguments.map(intact) };
  }
  if (method === 'Page.addScriptToEvaluateOnNewDocument' && params.onlyOn && params.source) {
    const { onlyOn, source, ...rest } = params;
    const where = `(${isAllowedHere})(${JSON.stringify(onlyOn)})`;
    // As a string, the script can declare nothing before the check, and cannot break out of it.
    return { ...rest, source: `if (${where}) (0, eval)(${JSON.stringify(source)})` };
  }
  return params;
}

/** `chrome.debugger` drops null members and sorts keys. As source text, a value arrives as it was sent. */
function intact(argument: Params | null): unknown {
  return typeof argument?.value === 'object'
    ? { unserializableValue: `(${JSON.stringify(argument.value)})` }
    : argument;
}

/** Runs in the page, before any of its own code. */
function isAllowedHere({ loopback, patterns, denied = [] }: ScriptSites): boolean {
  const address = [location.origin, origin, ...Array.from(location.ancestorOrigins)].find((one) => one.includes('://'));
  if (!address) return true;
  const host = new URL(address).hostname.replace(/\.$/, '');
  const covers = (site: string) =>
    site === '*' || site === host || (site.startsWith('*.') && `.${host}`.endsWith(site.slice(1)));
  if (denied.some(covers)) return false;
  if (loopback && /^(.+\.)?localhost$|^127(\.\d+){3}$|^\[::1\]$/.test(host)) return true;
  return patterns.some(covers);
}
