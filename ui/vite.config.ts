import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig, type Plugin } from 'vite';

/** KaTeX names each font in three formats, and every web view reads the first. */
const woff2Only: Plugin = {
  name: 'woff2-only',
  enforce: 'pre',
  transform: (css, path) =>
    path.endsWith('katex.min.css') ? css.replace(/,url\([^)]+\) format\("(woff|truetype)"\)/g, '') : null,
};

export default defineConfig({
  plugins: [svelte(), woff2Only],
  // The content security policy allows no data: URLs.
  build: { assetsInlineLimit: 0 },
});
