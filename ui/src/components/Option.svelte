<script lang="ts" generics="T">
  interface Props {
    /** The name that the options of one choice share. */
    group: string;
    value: T;
    chosen: T | undefined;
    title: string;
    text: string;
  }
  let { group, value, chosen = $bindable(), title, text }: Props = $props();
</script>

<label class="option">
  <input type="radio" name={group} required checked={chosen === value} onchange={() => (chosen = value)} />
  <span><strong>{title}</strong><br /><span class="muted small">{text}</span></span>
</label>

<style>
  input {
    margin-top: 1px;
  }
  strong {
    font-weight: 500;
  }
</style>
