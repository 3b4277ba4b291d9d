<script lang="ts" generics="T">
  import ArrowUp from '@lucide/svelte/icons/arrow-up';
  import X from '@lucide/svelte/icons/x';

  interface Props {
    list: T[];
    index: number;
    /** The entry's name, for a screen reader. */
    name: string;
    change: (list: T[]) => void;
  }
  let { list, index, name, change }: Props = $props();

  const raise = () => change(list.toSpliced(index - 1, 2, ...list.slice(index - 1, index + 1).reverse()));
</script>

<button type="button" class="icon-button" aria-label="Move {name} up" title="Move up" disabled={!index} onclick={raise}>
  <ArrowUp size={15} />
</button>
<button
  type="button"
  class="icon-button"
  aria-label="Remove {name}"
  title="Remove"
  onclick={() => change(list.toSpliced(index, 1))}
>
  <X size={15} />
</button>
