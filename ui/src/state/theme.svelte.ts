import { MediaQuery } from 'svelte/reactivity';

const systemIsDark = new MediaQuery('prefers-color-scheme: dark');

/** Follows the system until the user chooses otherwise. */
class Theme {
  #chosen = $state(localStorage.getItem('theme'));
  #system = $derived(systemIsDark.current ? 'dark' : 'light');
  current = $derived(this.#chosen ?? this.#system);

  toggle = () => {
    const next = this.current === 'dark' ? 'light' : 'dark';
    this.#chosen = next === this.#system ? null : next;
    if (this.#chosen) localStorage.setItem('theme', next);
    else localStorage.removeItem('theme');
  };
}

export const theme = new Theme();
