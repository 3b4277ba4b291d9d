<script lang="ts">
  import EraseDialog from '../history/EraseDialog.svelte';

  interface Props {
    coder: string;
    /** This is an item's id, or null for all items. */
    item: string | null;
    erased: () => unknown;
    close: () => void;
  }
  let { coder, item, erased, close }: Props = $props();
</script>

<EraseDialog
  title={item === null ? `Erase all recordings by ${coder}?` : `Erase the recording of item ${item}?`}
  text="The sound and the transcript are removed from this study for good. Labels and typed notes stay."
  erasure={{ erase: 'recordings', coder, item }}
  {erased}
  {close}
/>
