<script lang="ts">
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import ProgressBar from '../../components/ProgressBar.svelte';
  import { downloads } from '../../state/downloads.svelte';
</script>

{#if downloads.job.running}
  <div class="card"><ProgressBar job={downloads.job} title={downloads.current} /></div>
{/if}
<ErrorNotice error={downloads.job.error} />
