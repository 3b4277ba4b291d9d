<script lang="ts">
  import Scale from '@lucide/svelte/icons/scale';
  import type { Overview } from '../../api/types';
  import Empty from '../../components/Empty.svelte';
  import { session } from '../../state/session.svelte';

  let { study }: { study: Overview } = $props();
</script>

<Empty
  icon={Scale}
  title="No decisions yet"
  text={study.jury.length
    ? 'The jury has not labelled this variable as it now reads. What it said under an earlier wording is kept.'
    : 'Once the jury has run, its labels and their evidence are here.'}
>
  <button class="button primary" onclick={() => (session.screen = 'jury')}>Go to the jury</button>
</Empty>
