export type Keys = Record<string, (() => unknown) | undefined>;

/** Runs a key's command, unless the person is typing or in a dialog. */
export function dispatch(event: KeyboardEvent, keys: Keys) {
  const [key, target] = [event.key.toLowerCase(), event.target as HTMLElement];
  if (document.querySelector('dialog[open]') || event.isComposing) return;
  if (target.matches('input, textarea, select')) return void (key === 'escape' && target.blur());
  if (event.ctrlKey || event.metaKey || event.altKey || !keys[key]) return;
  event.preventDefault();
  // A key that is held down must not rate steps that nobody has read.
  if (!event.repeat || /^(arrow|page)/.test(key)) keys[key]();
}

/** A menu that kept the focus after a choice would take the next keys. */
export function leaveAfterClick(select: HTMLSelectElement) {
  select.addEventListener('pointerdown', () => select.addEventListener('change', () => select.blur(), { once: true }));
}
