<script lang="ts">
  let { fingerprint }: { fingerprint: string } = $props();
</script>

<div class="muted small">
  <p>
    A browser may warn that the connection is not private. It is safe to go on if the certificate has this SHA-256
    fingerprint:
  </p>
  <code>{fingerprint}</code>
</div>

<style>
  code {
    display: block;
    max-width: 48ch;
    margin-top: 2px;
    color: var(--ink);
    font-family: var(--mono);
    word-break: break-all;
  }
</style>
