/** The key that was pressed, unless it is meant for a field, a dialog, a button or the browser. */
export function roomKey(event: KeyboardEvent) {
  const [key, target] = [event.key.toLowerCase(), event.target as HTMLElement];
  if (document.querySelector('dialog[open]') || event.isComposing || event.repeat) return;
  if (target.matches('input:not([type=checkbox]), textarea, select')) return void (key === 'escape' && target.blur());
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  return key === 'enter' && target.matches('button, summary') ? undefined : key;
}
