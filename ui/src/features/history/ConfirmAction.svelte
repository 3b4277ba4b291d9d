<script lang="ts">
  import EffectDialog from '../../components/EffectDialog.svelte';
  import { confirmation } from '../../state/confirmation';
</script>

{#if confirmation.question}
  <EffectDialog {...confirmation.question} confirm={() => confirmation.answer(true)} close={confirmation.dismiss} />
{/if}
