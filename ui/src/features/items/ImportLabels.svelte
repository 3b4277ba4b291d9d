<script lang="ts">
  import type { CoderKind, LabelColumnNames, RepeatPolicy } from '../../api/types';
  import Notice from '../../components/Notice.svelte';
  import { count, number } from '../../format';
  import { Job } from '../../state/job.svelte';
  import { Query } from '../../state/query.svelte';
  import { session } from '../../state/session.svelte';
  import ColumnSelect from './ColumnSelect.svelte';
  import ImportDialog from './ImportDialog.svelte';

  const UNSET: LabelColumnNames = {
    item: null,
    coder: null,
    variable: null,
    value: null,
    evidence: null,
    variables: {},
  };

  let { close }: { close: () => void } = $props();
  let fileOptions = $state.raw({ encoding: null });
  const options = $state({ kind: null as CoderKind | null, coder: '', repeats: null as RepeatPolicy | null });
  let extend_codebook = $state(false);
  const job = new Job();

  const file = $derived({ path: session.file.trim(), ...fileOptions });
  // The choice of columns is reset when the file changes.
  let chosen = $derived(file && UNSET);
  const preview = new Query(
    () =>
      file.path
        ? session.call('preview_labels', {
            file,
            columns: chosen,
            kind: null,
            coder: null,
            repeats: null,
            extend_codebook,
          })
        : undefined,
    { followsStudy: false, delay: 400 },
  );
  const found = $derived(preview.value?.columns ?? UNSET);
  const lacking = $derived(preview.value?.lacking.join('; '));
  const variables = $derived(session.overview?.codebook.variables ?? []);
  const variableColumn = $derived(found.variable ?? chosen.variable);

  const choose = (part: keyof LabelColumnNames) => (column: string) => (chosen = { ...chosen, [part]: column });
  const chooseFor = (id: string) => (column: string) =>
    (chosen = { ...chosen, variables: { ...chosen.variables, [id]: column } });

  function role(column: string) {
    const { variables: wide, ...parts } = found;
    if (Object.values(wide).includes(column)) return 'label';
    return Object.entries(parts).find(([, own]) => own === column)?.[0];
  }

  async function submit() {
    const request = { file, columns: chosen, extend_codebook, ...options };
    // A preview reads the whole file, so it is made only where the import can replace something.
    const done = await (options.repeats === 'last' || extend_codebook
      ? session.act(job, 'import_labels', request, { title: 'Import these labels?', verb: 'Import' })
      : job.run('import_labels', request, session.dir).finally(session.refresh));
    if (!done) return;
    return [
      `Imported ${count(done.added, 'label')} by ${count(done.coders.length, 'coder')}.`,
      done.unchanged && `${number(done.unchanged)} were there already, or repeated.`,
      ...done.notes,
    ];
  }
</script>

<ImportDialog
  title="Import labels"
  bind:fileOptions
  preview={preview.value?.table}
  previewError={preview.error}
  {role}
  {job}
  {close}
  {submit}
>
  {#snippet children(columns)}
    <div class="fields">
      <label class="field">
        <span>Labelled by</span>
        <select bind:value={options.kind}>
          <option value={null}>Choose…</option>
          <option value="human">People</option>
          <option value="model">Models</option>
        </select>
      </label>
      <ColumnSelect label="Coders" {columns} value={found.coder} none="All by one coder" choose={choose('coder')} />
      {#if !found.coder}
        <label class="field">
          <span>Coder’s name</span><input
            bind:value={options.coder}
            placeholder={preview.value?.coder}
            required={!preview.value?.coder}
          />
        </label>
      {/if}
      <label class="field">
        <span>If a coder has two labels</span>
        <select bind:value={options.repeats}>
          <option value={null}>Stop and tell me</option>
          <option value="first">Keep the first</option>
          <option value="last">Keep the last</option>
        </select>
      </label>
    </div>
    <div class="fields">
      <ColumnSelect label="Item ids" {columns} value={found.item} none="Match by text" choose={choose('item')} />
      <ColumnSelect
        label="Variables"
        {columns}
        value={variableColumn}
        none="One column each"
        choose={choose('variable')}
      />
      {#if variableColumn || (!variables.length && Object.keys(found.variables).length < 2)}
        {const value = $derived(found.value ?? Object.values(found.variables)[0])}
        <ColumnSelect label="Labels" {columns} {value} none="Choose…" choose={choose('value')} />
      {:else}
        {#each variables as { id } (id)}
          <ColumnSelect
            label="Labels for {id}"
            {columns}
            value={found.variables[id]}
            none="None"
            choose={chooseFor(id)}
          />
        {/each}
      {/if}
      {#if variableColumn || Object.keys(found.variables).length === 1}
        <ColumnSelect label="Evidence" {columns} value={found.evidence} none="None" choose={choose('evidence')} />
      {/if}
    </div>
    {#if lacking && !variables.length}
      <Notice>The codebook is empty, so the import adds {lacking}.</Notice>
    {:else if variables.length && (lacking || job.error)}
      <label class="row">
        <input type="checkbox" bind:checked={extend_codebook} />
        <span>Extend the codebook: add {lacking || 'the categories that it lacks'}</span>
      </label>
    {/if}
  {/snippet}
</ImportDialog>
