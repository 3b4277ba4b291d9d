/** For an effect: does `work` now, and again a while after each time that it ends. Gives the function that stops. */
export function repeat(work: () => Promise<unknown>, pauseMs: number) {
  let stopped = false;
  let timer = setTimeout(async function again() {
    await work();
    if (!stopped) timer = setTimeout(again, pauseMs);
  });
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}
