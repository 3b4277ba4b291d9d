<script lang="ts">
  let { value = $bindable(), label, placeholder }: { value: string; label: string; placeholder?: string } = $props();
</script>

<!-- The hidden copy of the text gives the box its height. -->
<div class="grow" data-text={value}>
  <textarea rows="1" aria-label={label} {placeholder} bind:value></textarea>
</div>

<style>
  div {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
  }
  div::after {
    content: attr(data-text) ' ' / '';
    visibility: hidden;
  }
  div::after,
  textarea {
    grid-area: 1 / 1;
    padding: 5.5px 10px;
    overflow: hidden;
    border-style: solid;
    border-width: 1px;
    overflow-wrap: anywhere;
    white-space: pre-wrap;
    resize: none;
  }
</style>
