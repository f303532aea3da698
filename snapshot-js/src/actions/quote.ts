import { withoutSecrets } from '../dom/secrets.ts';
import { clip, quoted } from '../snapshot/text.ts';

/** Page text for a reply: masked, on one line, and of bounded length. */
export const quote = (text: string, longest = 200): string =>
  quoted(clip(withoutSecrets(text).replaceAll('\n', '⏎'), longest));
