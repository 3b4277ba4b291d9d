<script lang="ts">
  import EyeOff from '@lucide/svelte/icons/eye-off';
  import type { ErrorReply } from '../api/types';
  import { sentence } from '../format';
  import { session } from '../state/session.svelte';
  import Empty from './Empty.svelte';

  let { error }: { error: ErrorReply } = $props();
</script>

<Empty icon={EyeOff} title={sentence(error.message)} text={error.hint}>
  <button class="button" onclick={() => (session.reveal = true)}>Show the labels anyway</button>
</Empty>
