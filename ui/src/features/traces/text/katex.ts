// A chunk of its own, which is fetched when the first formula is shown.

import 'katex/dist/katex.min.css';
import { render } from 'katex';

/** Says whether the formula could be set. The text is a stranger's, so it may neither link, load nor fill the window. */
export function typeset(formula: string, element: HTMLElement, displayMode: boolean): boolean {
  // Models write \boxed{$72} and \boxed{20%} for prices and shares.
  const mended = formula.replace(/(?<!\\)(%|\$(?=\d))/g, '\\$1');
  const macros = { '\\mbox': '\\text', '\\arraystretch': '1' };
  try {
    render(mended, element, { displayMode, macros, trust: false, strict: 'ignore', maxSize: 12 });
    return true;
  } catch {
    return false;
  }
}
