<script lang="ts">
  const PAUSE_MS = 60;

  let { value = $bindable() }: { value: string } = $props();
  let timer: ReturnType<typeof setTimeout>;

  function type(text: string) {
    clearTimeout(timer);
    timer = setTimeout(() => (value = text), PAUSE_MS);
  }
</script>

<input
  class="grow"
  type="search"
  aria-label="Search"
  placeholder="Search the texts, or type an id"
  {value}
  oninput={(event) => type(event.currentTarget.value)}
/>
