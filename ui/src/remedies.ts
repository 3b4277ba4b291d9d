// How the window words each remedy that the engine attaches to an error.

import type { Remedy } from './api/types';
import { session, type Modal, type Screen } from './state/session.svelte';
import type { TraceTab } from './state/traces.svelte';

/** A button to a screen or a dialog. Where that is open already, `whenOpen` is shown in its place. */
interface RemedyButton {
  label: string;
  screen?: Screen;
  tab?: TraceTab;
  modal?: Modal;
  whenOpen?: string;
}

const JURY: RemedyButton = { label: 'Open Jury', screen: 'jury' };
const CODEBOOK: RemedyButton = { label: 'Open Codebook', screen: 'codebook' };
const MODELS: RemedyButton = { label: 'Open Models', screen: 'models' };
const HISTORY: RemedyButton = { label: 'Open History', screen: 'history' };
const CODERS: RemedyButton = { label: 'Open Coders', screen: 'coders' };
const ROOMS: RemedyButton = { label: 'Open Rooms', screen: 'rooms' };

/** A button or a sentence. It is null where the hint is enough, or the control is in the same dialog as the error. */
const WORDINGS: Record<Remedy['action'], RemedyButton | string | null> = {
  choose_study: null,
  restore_snapshot: null,
  import_items: { label: 'Import texts', modal: 'import items' },
  import_labels: { label: 'Import labels', modal: 'import labels' },
  import_as_model: 'In “Import labels”, set “Labelled by” to Models.',
  import_traces: { label: 'Import traces', modal: 'import traces' },
  edit_codebook: CODEBOOK,
  confirm_labels: CODEBOOK,
  keep_votes: { ...CODEBOOK, whenOpen: 'Use “Change that”.' },
  map_values: null,
  show_history: HISTORY,
  undo: HISTORY,
  confirm: null,
  merge_coders: { ...CODERS, whenOpen: 'Choose “Merge into another coder”.' },
  change_kind: CODERS,
  update_items: { label: 'Update existing items', modal: 'update items' },
  set_problems_apart: { label: 'Open Home', screen: 'home' },
  adopt_jury: JURY,
  replace_codebook: null,
  extend_codebook: null,
  map_columns: null,
  choose_column: null,
  choose_sheet: null,
  choose_encoding: null,
  skip_empty: null,
  split_paragraphs: null,
  name_coder: null,
  choose_coder_kind: 'Choose under “Labelled by”.',
  choose_repeats: null,
  edit_sample: { label: 'Change sample', modal: 'sample' },
  choose_members: JURY,
  set_tolerance: JURY,
  raise_context: { ...JURY, whenOpen: 'Raise “Longest context”.' },
  run_jury: JURY,
  run_corpus: JURY,
  retry_failed: JURY,
  ask_again: JURY,
  review: { label: 'Open Review', screen: 'review' },
  edit_supervisor: null,
  judge_traces: { label: 'Choose jurors', screen: 'traces', tab: 'judge' },
  score_traces: { label: 'See the scores', screen: 'traces', tab: 'scores' },
  list_traces: { label: 'Read the traces', screen: 'traces', tab: 'read' },
  export_rewards: null,
  open_report: { label: 'Open Results', screen: 'results' },
  transcribe: { label: 'Open the desk', screen: 'label' },
  assign_items: ROOMS,
  list_rooms: ROOMS,
  choose_port: 'The port is under “Options” in Rooms.',
  list_models: MODELS,
  add_model: { ...MODELS, whenOpen: 'Use “Add a model”.' },
  name_model: { ...MODELS, whenOpen: 'Type it in “Install as”.' },
  gather_models: MODELS,
  edit_servers: { ...MODELS, whenOpen: 'See “This study’s servers”.' },
  allow_server: { ...MODELS, whenOpen: 'See “Where texts may go”.' },
  turn_off_local_only: { ...MODELS, whenOpen: 'See “Where texts may go”.' },
  check_setup: MODELS,
  choose_variable: null,
  mark_missing: null,
  describe_scale: null,
};

/** Only the owner of an open study has the screens and dialogs that a remedy names. */
export function wordRemedy(remedy: Remedy | undefined): RemedyButton | string | null {
  const wording = remedy && session.isOwner && session.dir ? WORDINGS[remedy.action] : null;
  if (!wording || typeof wording === 'string') return wording;
  const { screen, modal, tab = session.traces.tab, whenOpen = null } = wording;
  const isOpen = modal ? modal === session.modal : screen === session.screen && tab === session.traces.tab;
  return isOpen ? whenOpen : wording;
}

export function openRemedy(
  { screen = session.screen, tab = session.traces.tab, modal }: RemedyButton,
  closeDialog?: () => void,
) {
  closeDialog?.();
  [session.screen, session.traces.tab, session.modal] = [screen, tab, modal];
}
