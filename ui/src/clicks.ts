/** Passes over the second click of a double click, which may land on a button that the first one brought there. */
export function ignoreSecondClick(event: MouseEvent) {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}
