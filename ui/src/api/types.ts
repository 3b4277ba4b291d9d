// Generated from crates/engine/src/commands.rs. Do not edit.

export interface Commands {
  welcome: { params: null; reply: Welcome };
  set_person: { params: string; reply: null };
  privacy: { params: PrivacyChange | null; reply: Privacy };
  doctor: { params: null; reply: Array<HealthCheck> };
  task_progress: { params: string; reply: Progress | null };
  stop_task: { params: string; reply: null };
  list_models: { params: null; reply: ModelList };
  try_model: { params: string; reply: Model };
  add_model: { params: NewModel; reply: AddedModels };
  gather_models: { params: GatherRequest; reply: GatheredModels };
  create_study: { params: NewStudy; reply: string };
  create_demo: { params: null; reply: string };
  open_study: { params: null; reply: string };
  overview: { params: null; reply: Overview };
  save_settings: { params: Settings; reply: ActionOutcome };
  back_up: { params: string; reply: Backup };
  list_snapshots: { params: null; reply: Array<SnapshotLine> };
  restore_snapshot: { params: number; reply: Restored };
  export_archive: { params: ArchiveExport; reply: Archived };
  read_codebook: { params: CodebookImport; reply: CodebookImported };
  save_codebook: { params: CodebookEdit; reply: CodebookSaved };
  label_columns: { params: null; reply: Array<LikelyLabelColumn> };
  rename_in_codebook: { params: CodebookRename; reply: ActionOutcome };
  rule_on_labels: { params: CarryoverAnswer; reply: CarryoverAnswered };
  history: { params: HistoryQuery; reply: Array<ActionLine> };
  undo: { params: UndoRequest; reply: Undone };
  list_coders: { params: null; reply: Array<CoderLine> };
  repair_coder: { params: CoderRepair; reply: ActionOutcome };
  remove_items: { params: ItemChoice; reply: ActionOutcome };
  set_problems_apart: { params: null; reply: ActionOutcome };
  adopt_jury: { params: null; reply: ActionOutcome };
  erase: { params: Erasure; reply: Erased };
  list_sheets: { params: string; reply: Array<string> };
  preview_items: { params: ItemsImport; reply: ItemsPreview };
  import_items: { params: ItemsImport; reply: ItemsImported };
  preview_labels: { params: LabelsImport; reply: LabelsPreview };
  import_labels: { params: LabelsImport; reply: LabelsImported };
  export: { params: ExportRequest; reply: Exported };
  open_desk: { params: DeskRequest; reply: OpenedDesk };
  act_at_desk: { params: DeskAction; reply: DeskView };
  close_desk: { params: null; reply: null };
  prepare_speech: { params: null; reply: null };
  record: { params: boolean; reply: null };
  desk_pulse: { params: null; reply: RecordingUpdate };
  speech_setup: { params: null; reply: SpeechSetup };
  save_speech_setup: { params: SpeechChoices; reply: null };
  microphones: { params: null; reply: Array<[string, string]> };
  rehearse_phrase: { params: PhraseTest; reply: Array<Value | null> };
  transcribe: { params: TranscribeRequest; reply: Array<FileTranscript> };
  import_audio: { params: AudioImport; reply: AudioImported };
  open_recording: { params: RecordingQuery; reply: RecordedItem };
  play: { params: Playback; reply: null };
  correct_transcript: { params: Correction; reply: null };
  hesitation: { params: null; reply: HesitationReport | null };
  add_seat: { params: [Array<string>, string]; reply: Array<string> };
  plan_jury: { params: JuryRequest; reply: JuryPlan };
  forecast_corpus: { params: JuryRequest; reply: Forecast | null };
  run_jury: { params: JuryRequest; reply: RunSummary };
  list_items: { params: ItemQuery; reply: Page<ItemLine, ItemKey> };
  list_decisions: { params: DecisionQuery; reply: Page<DecisionLine, ItemKey> };
  case: { params: ItemDetailQuery; reply: ItemDetail };
  conversation: { params: AnswerKey; reply: ConversationView };
  report: { params: ReportRequest; reply: LaidOutReport };
  export_report: { params: HtmlExport; reply: HtmlExported };
  agreement: { params: AgreementRequest; reply: AgreementReply };
  import_traces: { params: TracesImport; reply: TracesImported };
  list_traces: { params: TraceListQuery; reply: Page<TraceLine, TraceKey> };
  open_trace: { params: TraceQuery; reply: TraceView };
  rate_steps: { params: StepRating; reply: Array<Rating | null> };
  rule_on_defect: { params: DefectRuling; reply: null };
  plan_judging: { params: JudgeRequest; reply: JudgePlan };
  judge_traces: { params: JudgeRequest; reply: JudgeSummary };
  retry_traces: { params: RetryRequest; reply: RetrySummary };
  score_traces: { params: ScoreRequest; reply: TraceScores };
  list_raters: { params: null; reply: Array<string> };
  list_comparisons: { params: ComparisonQuery; reply: Page<ComparisonLine, ItemKey> };
  compare_item: { params: ItemComparisonQuery; reply: TraceComparison };
  add_mark: { params: NewMark; reply: MarkKey };
  remove_mark: { params: MarkKey; reply: null };
  sharing: { params: null; reply: SharingStatus };
  share: { params: SharingOptions | null; reply: SharingStatus };
  arrive: { params: null; reply: VisitorStatus };
  join_room: { params: JoinRequest; reply: JoinReply };
  watch_room: { params: RoomUpdateQuery; reply: RoomUpdate };
  room_item: { params: RoomItemQuery; reply: RoomItem };
  act_in_room: { params: RoomCall; reply: null };
  room_summary: { params: RoomKey; reply: RoomSummary };
  invitation: { params: RoomKey; reply: Invitation | null };
  create_room: { params: NewRoom; reply: RoomKey };
  list_rooms: { params: null; reply: Array<RoomLine> };
  team: { params: null; reply: Team };
  assign: { params: AssignRequest; reply: Team };
  inspect_pack: { params: string; reply: PackInfo };
  export_pack: { params: PackExport; reply: PackSummary };
  import_pack: { params: string; reply: PackSummary };
  supervisor_setup: { params: null; reply: SupervisorSetup };
  save_supervisor_setup: { params: Supervision; reply: null };
  export_requests: { params: RequestsExport; reply: RequestsExported };
  import_answers: { params: AnswersImport; reply: AnswersImported };
  plan_supervisor: { params: SupervisorRunRequest; reply: SupervisorPlan };
  run_supervisor: { params: SupervisorRunRequest; reply: SupervisorSummary };
}

export type ActionKey = number;

export type ActionLine = { number: ActionKey, person: string,
/**
 * Milliseconds since 1970.
 */
at: number, summary: string,
/**
 * What it took out of the results and brought into them.
 */
sentences: Array<string>, undone_by: ActionKey | null, can_be_undone: boolean, };

/**
 * What an action did, or in a preview what it would do.
 */
export type ActionOutcome = {
/**
 * Its number in the history. It is null in a preview, and where there was nothing to change.
 */
action: ActionKey | null, summary: string, effect: Effect,
/**
 * The effect in sentences, which are none if nothing leaves the results or comes into them.
 */
sentences: Array<string>, notes: Array<Note>, };

export type AddedModels = Model | { models: Array<Model>, };

export type Agreement = { level: Level,
/**
 * The number of coders with a label.
 */
coders: number,
/**
 * The number of items with two labels or more.
 */
items: number, alpha: Figure,
/**
 * Fleiss' kappa, which is always nominal.
 */
fleiss: Figure, };

export type AgreementReply = { level: Level, alpha: number | null, alpha_interval: Interval | null,
/**
 * Fleiss' kappa, which is always nominal.
 */
fleiss: number | null, fleiss_interval: Interval | null,
/**
 * Why alpha and kappa are null.
 */
undefined: string | null, labels: number, coders: number,
/**
 * The number of different values.
 */
values: number, items: number,
/**
 * The number of items with two labels or more. Only they count towards agreement.
 */
shared_items: number, dawid_skene: LatentLabels | null, seconds: ComputingSeconds, notes: Array<Note>, };

export type AgreementReport = { people: Agreement,
/**
 * The agreement among the jury's members, or among all models where there is no jury.
 */
members: Agreement, pairs: Array<CoderPair>, };

export type AgreementRequest = { file: TableFile,
/**
 * Null is nominal, or ordinal if there is an `order`.
 */
level: Level | null,
/**
 * The values of an ordinal scale, from one end to the other.
 */
order: Array<string>,
/**
 * The variable to measure. It is needed where the file has several.
 */
variable: string | null,
/**
 * Values that stand for no label, as an empty cell does.
 */
missing: Array<string>,
/**
 * The names of the item, coder and value columns. Null finds the usual name.
 */
item: string | null, coder: string | null, value: string | null, dawid_skene: boolean, };

export type AltTest = {
/**
 * The share of the people tested whom the model may replace.
 */
winning_rate: number,
/**
 * How often the model is at least as close to the others as a person is, averaged over the people.
 */
advantage: number, passed: boolean,
/**
 * The number of people with enough items to be tested.
 */
humans: number,
/**
 * The number of items with the model's label and two people's.
 */
items: number, };

export type AnswerKey = number;

export type AnswersImport = { path: string,
/**
 * The name of whoever gave the answers. Null means the person at this machine.
 */
supervisor: string | null, };

export type AnswersImported = { added: number, unchanged: number,
/**
 * The number of requests that still have no ruling.
 */
open: number, notes: Array<string>, };

/**
 * The reason why the apprentice takes no items.
 */
export type ApprenticeRefusal = "free_text" | "too_few_lessons" | "no_signal" | "never_sure_enough";

/**
 * What the apprentice learned a variable from, and what came of it.
 */
export type ApprenticeTraining = { model: string, digest: string,
/**
 * Whether it learned from the reference's labels rather than the jury's.
 */
from_reference: boolean, items: number, tolerance: number,
/**
 * One of these two is null.
 */
threshold: Threshold | null, refusal: ApprenticeRefusal | null, };

export type ArchiveContents = { with: Array<ArchivePart>,
/**
 * The metadata columns to keep.
 */
columns: Array<string>, report: ReportRequest, };

export type ArchiveExport = { contents: ArchiveContents,
/**
 * A zip file if it ends in `.zip`, and otherwise a new folder.
 */
path: string, overwrite: boolean, };

/**
 * A part of a study that stays out of an archive unless it is asked for.
 */
export type ArchivePart = "texts" | "ids" | "evidence" | "free_text" | "answers" | "transcripts" | "names";

export type Archived = { items: number,
/**
 * The real names behind the pseudonyms. They are for the owner alone, and the archive does not hold them.
 */
pseudonyms: Array<Pseudonym>, notes: Array<string>, };

export type AssignRequest = {
/**
 * The whole team. Anyone left out keeps only what they have labelled or taken away in a pack.
 */
coders: Array<string>,
/**
 * Whether all items are assigned, and not only the sample.
 */
corpus: boolean,
/**
 * How many coders label a shared item. Null is 2, or 1 for a team of one.
 */
overlap: number | null,
/**
 * The percentage of items that are shared. Each of the others goes to one coder.
 */
shared: number, };

export type AudioImport = {
/**
 * Recordings named after their items, or folders of them.
 */
files: Array<string>, coder: string, };

export type AudioImported = { added: number,
/**
 * The number of recordings that the study already had.
 */
unchanged: number,
/**
 * The number of added recordings in which a label is confirmed.
 */
labelled: number, notes: Array<string>, };

export type Audit = {
/**
 * The number of decisions drawn for the audit.
 */
drawn: number, reviewed: number, errors: number,
/**
 * The share of errors, with Wilson's interval.
 */
error_rate: Figure, };

export type Backup = { dir: string, items: number, recordings: number, };

/**
 * The roles that a caller can have, ordered from the least trusted to the most.
 */
export type CallerRole = "stranger" | "guest" | "member" | "host" | "local";

export type Candidate = { value: Value, evidence: Array<Span>, };

export type CarryoverAnswer = { variable: string, holds: boolean,
/**
 * Whether only the spelling changed, so that votes and rulings hold for good.
 */
votes: boolean,
/**
 * Old values, each with the category that it now stands for. An empty one means that it is gone.
 */
renames: { [key in string]: string }, };

export type CarryoverAnswered = { variable: string, holds: boolean,
/**
 * The earlier values that are gone, and whose labels stay out of the results.
 */
lost_values: Array<string>,
/**
 * Its number in the history. It is null in a preview, and where there was nothing to change.
 */
action: ActionKey | null, summary: string, effect: Effect,
/**
 * The effect in sentences, which are none if nothing leaves the results or comes into them.
 */
sentences: Array<string>, notes: Array<Note>, };

export type Category = { value: string, label?: string, definition?: string, examples?: Array<string>, spoken?: Array<string>, needs_evidence?: boolean, };

export type CategoryShare = { value: Value,
/**
 * Null where `undefined` gives a reason.
 */
share: Share | null, undefined: string | null,
/**
 * The share among the labeller's own labels.
 */
uncorrected: number | null, };

export type CellStyle = { "kind": "words" } | { "kind": "strong" } | { "kind": "number" } | { "kind": "plot", value: number, interval: Interval | null, mark: number | null, } | { "kind": "heat", strength: number, agrees: boolean, };

/**
 * The kind of an error. A kind gets a code only if a client handles it differently.
 */
export type Code = "failed" | "needs_consent" | "exists" | "stopped" | "forbidden" | "desk_closed" | "wrong_code" | "too_often";

export type Codebook = { name?: string, instructions?: string, variables: Array<Variable>, };

export type CodebookEdit = {
/**
 * The codebook that the edit began from.
 */
before: Codebook, after: Codebook,
/**
 * What still holds of each edited variable's labels. A question with no answer here stays open.
 */
answers: Array<CarryoverAnswer>, };

export type CodebookImport = { file: TableFile,
/**
 * The codebook to add to. Null takes the file's as it is.
 */
onto: Codebook | null, };

export type CodebookImported = { codebook: Codebook, notes: Array<Note>, outcome: ActionOutcome, };

export type CodebookRename = { variable: string,
/**
 * The variable's new id, if it gets one.
 */
id: string | null,
/**
 * Pairs of an old and a new value, which are applied all at once. Two values to one is a merge.
 */
values: Array<[string, string]>, };

export type CodebookSaved = {
/**
 * The questions that are open after the edit.
 */
questions: Array<EditedVariable>,
/**
 * Its number in the history. It is null in a preview, and where there was nothing to change.
 */
action: ActionKey | null, summary: string, effect: Effect,
/**
 * The effect in sentences, which are none if nothing leaves the results or comes into them.
 */
sentences: Array<string>, notes: Array<Note>, };

export type Coder = { name: string, kind: CoderKind, origin: CoderOrigin, };

export type CoderConformity = { coder: string,
/**
 * The number of labels that the coder gave again after seeing others' labels.
 */
reconsidered: number, changed: number, toward_reference: number, away_from_reference: number,
/**
 * The number of changes to the label that most of the others had given.
 */
toward_majority: number,
/**
 * The number of labels on which more than half of the others held one other value.
 */
in_minority: number,
/**
 * The number of minority labels that the coder changed to the majority's value.
 */
gave_way: number, };

export type CoderErrorEstimate = { coder: string, accuracy: number,
/**
 * The chance of each answer (column) for each true class (row). Null where the matrices would be too large.
 */
matrix: Array<Array<number>> | null, };

export type CoderKind = "human" | "model" | "derived";

export type CoderLine = { name: string,
/**
 * It is null for someone who has only other work, such as a supervisor.
 */
kind: CoderKind | null, origin: CoderOrigin | null,
/**
 * The number of their current labels or votes.
 */
labels: number,
/**
 * For someone who is no coder of items, the kinds of work that they have.
 */
work: string, };

export type CoderOrigin = "imported" | "moot";

export type CoderPair = { coders: [string, string], circular: boolean,
/**
 * The number of items compared, including failed votes.
 */
n: number, failed: number, accuracy: number | null, accuracy_interval: Interval | null, kappa: number | null, kappa_interval: Interval | null,
/**
 * The mean F1 over the classes that the reference or the coder used.
 */
macro_f1: number | null, macro_f1_interval: Interval | null,
/**
 * Why a figure above is null.
 */
undefined: string | null, };

export type CoderRepair = { "repair": "rename", coder: string, name: string, } | { "repair": "kind", coder: string, kind: CoderKind, } | { "repair": "merge", coder: string, into: string, } | { "repair": "remove", coder: string, };

export type CoderScore = { coder: string, kind: CoderKind, member: boolean,
/**
 * Whether it shares a model family, or a coder, with the reference.
 */
circular: boolean,
/**
 * The number of sample items that it labelled, with a reference label or without.
 */
labelled: number,
/**
 * Null for a person, and where `alt_test_undefined` gives a reason.
 */
alt_test: AltTest | null, alt_test_undefined: string | null,
/**
 * The number of items compared, including failed votes.
 */
n: number, failed: number, accuracy: number | null, accuracy_interval: Interval | null, kappa: number | null, kappa_interval: Interval | null,
/**
 * The mean F1 over the classes that the reference or the coder used.
 */
macro_f1: number | null, macro_f1_interval: Interval | null,
/**
 * Why a figure above is null.
 */
undefined: string | null, };

export type CoderScores = { coder: string, kind: ScoredKind,
/**
 * The number of traces that both it and the reference have been through. The other figures are over these.
 */
traces: number,
/**
 * The number of verdicts that failed, which count as wrong.
 */
unusable: number,
/**
 * The keys of the traces on which it differs from the reference.
 */
missed: Array<TraceKey>, debated: number, dropped: DroppedDefects, scores: StepScores,
/**
 * What it used. A mode's usage includes that of its jurors.
 */
usage: Usage,
/**
 * The cost in US dollars, where every model that it used has a price.
 */
cost: number | null, };

export type ComparisonFilter = "labels_differ" | "agree_with_defect" | "hesitated" | "marked";

export type ComparisonLine = { item: ItemKey, id: string, excerpt: string, coders: Array<[string, TraceOrigin]>,
/**
 * Null unless two traces have labels or answers to compare.
 */
agree: boolean | null, hesitated: boolean, marks: number, };

export type ComparisonQuery = { search: string, only: ComparisonFilter | null,
/**
 * Whether the person agrees to see labels of items that they have yet to label.
 */
reveal_labels: boolean, after: ItemKey, };

/**
 * How long the computations took, without reading the file.
 */
export type ComputingSeconds = {
/**
 * The time for alpha and kappa, with their intervals.
 */
agreement: number, dawid_skene: number | null, };

export type Conformity = {
/**
 * The number of labels that the coder gave again after seeing others' labels.
 */
reconsidered: number, changed: number, toward_reference: number, away_from_reference: number,
/**
 * The number of changes to the label that most of the others had given.
 */
toward_majority: number,
/**
 * The number of labels on which more than half of the others held one other value.
 */
in_minority: number,
/**
 * The number of minority labels that the coder changed to the majority's value.
 */
gave_way: number, };

export type ConfusedPair = {
/**
 * Two categories that are taken for one another, or for `multiple` one that is missed or added.
 */
categories: Array<Value>, items: number, };

export type ConfusionCell = { reference: Value, jury: Value, items: number, };

export type ConversationView = {
/**
 * The codebook and the worked examples.
 */
briefing: Array<Message>, turns: Array<Message>, };

export type CorpusReport = { way: CorpusStrategy,
/**
 * The number of items outside the sample.
 */
items: number, unlabelled: number, stages: Array<CorpusStage>, apprentice: ApprenticeTraining | null,
/**
 * The number of decisions with no majority that await a supervisor.
 */
to_review: number,
/**
 * How many items have each category, uncorrected.
 */
categories: Array<[string, number]>, sample_items: number,
/**
 * The number of those items that have a reference label.
 */
scored: number, accuracy: Figure,
/**
 * The accuracy of the complete protocol on the same items.
 */
full_accuracy: number | null,
/**
 * The number of those items that the complete protocol labels otherwise.
 */
changed: number, };

export type CorpusStage = { stage: Stage,
/**
 * The number of items outside the sample that this stage labelled.
 */
items: number,
/**
 * The audit of this stage, if it is a shortcut.
 */
audit: Audit | null, sample_items: number,
/**
 * The number of those items that have a reference label.
 */
scored: number, accuracy: Figure,
/**
 * The accuracy of the complete protocol on the same items.
 */
full_accuracy: number | null,
/**
 * The number of those items that the complete protocol labels otherwise.
 */
changed: number, };

export type CorpusStrategy = "apprentice" | "early" | "full";

export type Correction = { utterance: UtteranceKey,
/**
 * None takes an earlier correction back.
 */
text: string | null, };

/**
 * The expected cost of a run, with what is spent and the limit, in US dollars.
 */
export type CostEstimate = { host: string, estimate: number, spent: number, limit: number, };

export type Counted = "items" | "labelled_sample_items" | "traces" | "rated_traces" | "recordings" | "labels" | "ticks" | "votes" | "rulings" | "audits" | "sample_decisions" | "corpus_labels";

/**
 * Dawid and Skene's model of every coder's errors.
 */
export type DawidSkeneReport = { undefined: string | null, items: number,
/**
 * The number of items whose likeliest label has a probability under 0.8.
 */
unsure: number, coders: Array<EstimatedCoder>,
/**
 * The likeliest labels of the sample's items. `export predictions` has those of all items.
 */
labels: Array<LikelyLabel>, };

export type Debate = { moderator: string,
/**
 * The jurors that gave a verdict. Models know them as A, B, C; a turn names one by its place here, from 0.
 */
openings: Array<OpeningVerdict>, turns: Array<DebateTurn>, };

export type DebateTurn = { "kind": "direction", disagreement: string, steps: Array<number>, speakers: Array<number>, converged: boolean, } | { "kind": "speech", juror: number, argument: string, stances: Array<Stance>, } | { "kind": "ruling", reason: string, faulty: Array<number>, sound: Array<number>, } | { "kind": "failure", juror: number | null, cause: string, };

export type DecisionKind = "flipped" | "failed" | "differs";

export type DecisionLine = { item: ItemKey, id: string, excerpt: string,
/**
 * The jury's value, or the supervisor's once one has ruled.
 */
value: Value | null, stage: Stage | null, flipped: boolean, failed_votes: number, differs: boolean,
/**
 * Whether it was given under earlier wording.
 */
is_stale: boolean, };

export type DecisionQuery = { variable: string, stage: Stage | null,
/**
 * The jury's value, or one category of its list.
 */
value: Value | null,
/**
 * The items behind a figure of the report. They are listed whether or not the jury decided them.
 */
among: Array<ItemKey> | null, only: DecisionKind | null, search: string,
/**
 * Whether the person agrees to see labels of items that they have yet to label.
 */
reveal: boolean, after: ItemKey, };

export type DecisionView = { value: Value | null, first_round: Value | null, stage: Stage, flipped: boolean,
/**
 * The apprentice's confidence, where it gave the label.
 */
confidence: number | null, };

export type Defect = { what_went_wrong: string,
/**
 * The numbers of the steps at fault. They are in order, and there is at least one.
 */
statement_refs: Array<number>, impact: Impact, evidence: Array<Quotation>, specificity: number, };

export type DefectRuling = { trace: TraceKey,
/**
 * A `DefectView`'s id.
 */
defect: string,
/**
 * Null takes a ruling back.
 */
accepted: boolean | null, };

/**
 * A defect with the rulings on it. Its steps are numbered from 1.
 */
export type DefectView = {
/**
 * What to pass to `rule_on_defect`. The same defect has the same id in every verdict.
 */
id: string, accepted_by: Array<string>, rejected_by: Array<string>, what_went_wrong: string,
/**
 * The numbers of the steps at fault. They are in order, and there is at least one.
 */
statement_refs: Array<number>, impact: Impact, evidence: Array<Quotation>, specificity: number, };

export type Deliberation = { said: JudgementView, effect: DeliberationEffect, };

export type DeliberationEffect = "kept" | "changed" | "not_counted" | "failed";

/**
 * An action at the desk. A variable is given by its position in the codebook.
 */
export type DeskAction = { "act": "label", item: ItemKey, variable: number, value: Value | null, } | { "act": "keep", item: ItemKey, variable: number, value: Value, } | { "act": "evidence", item: ItemKey, variable: number, span: Span | null, } | { "act": "focus", item: ItemKey, variable: number, } | { "act": "flag", item: ItemKey, flagged: boolean, } | { "act": "note", item: ItemKey, text: string, } | { "act": "remark", item: ItemKey, variable: number, justification: string | null, none_adequate: boolean | null, } | { "act": "skip", item: ItemKey, } | { "act": "undo" } | { "act": "back" } | { "act": "forward" } | { "act": "onward" } | { "act": "look" };

/**
 * An item as the desk shows it. It has no metadata, since an imported column may well be somebody's label.
 */
export type DeskItem = { key: ItemKey, id: string, text: string,
/**
 * The sentences that can be picked as evidence with the keyboard.
 */
sentences: Array<Span>,
/**
 * The person's own answer for each variable.
 */
answers: Array<OwnAnswer>, marks: ItemMarks,
/**
 * False once the person has been shown others' labels for it.
 */
blind: boolean, recording: Recording | null, };

export type DeskRequest = {
/**
 * Null opens the pile on which this person stopped.
 */
pile: Pile | null,
/**
 * Whether the person agrees to see labels of items that they have yet to label.
 */
reveal: boolean, };

export type DeskView = { pile: Pile,
/**
 * The position in the pile, counted from 0.
 */
position: number, total: number, finished: number,
/**
 * Null at the end of the pile.
 */
item: DeskItem | null, focus: number, can_undo: boolean, heard: SpokenLabel | null, };

export type DisputedItem = { position: number, id: string, excerpt: string, tally: Array<[Value, number]>, adjudicated: Value | null, };

export type DisputedPair = { value: Value,
/**
 * The rival value. It is null where a list has `value` for some members and lacks it for others.
 */
other: Value | null, positions: Array<number>, };

/**
 * The numbers of dropped defects, counted by the first check that each failed.
 */
export type DroppedDefects = { missing_step: number, not_in_trace: number, unspecific: number, };

/**
 * A variable that was edited after it had labels or votes.
 */
export type EditedVariable = { variable: string, people: Array<string>,
/**
 * Whether their labels still hold, or null until someone says.
 */
holds: boolean | null,
/**
 * Whether votes and rulings hold for good.
 */
votes_hold: boolean,
/**
 * Each earlier value, with the one that it has become or seems to have. Null is a value that is gone.
 */
values: Array<[string, string | null]>,
/**
 * Whether a value now seems to stand for another category, so that an answer must say what each has become.
 */
is_ambiguous: boolean,
/**
 * What is out of the results until the answer, in words.
 */
set_aside: string, };

export type Effect = { leaving: Array<EffectCount>, coming: Array<EffectCount>, };

export type EffectCount = { what: Counted,
/**
 * The variable's id, for what belongs to one.
 */
variable: string | null, count: number, };

export type Erased = {
/**
 * The number of items that were erased, or whose recordings were.
 */
items: number,
/**
 * Its number in the history. It is null in a preview, and where there was nothing to change.
 */
action: ActionKey | null, summary: string, effect: Effect,
/**
 * The effect in sentences, which are none if nothing leaves the results or comes into them.
 */
sentences: Array<string>, notes: Array<Note>, };

export type Erasure = { "erase": "recordings", coder: string, item: string | null, } | { "erase": "items" } & ItemChoice | { "erase": "coder", coder: string, };

export type ErrorReply = { code: Code, message: string,
/**
 * Advice on what to do, worded to suit both the window and the terminal.
 */
hint: string, remedy?: Remedy, };

export type EstimatedCoder = { coder: string,
/**
 * The expected share of the coder's labels that are right.
 */
accuracy: number,
/**
 * The classes that some coder used. A list has false and true, and its figures are means over its categories.
 */
classes: Array<Value>,
/**
 * The chance of each answer (column) for each true class (row).
 */
matrix: Array<Array<number>>, };

export type Evidence = { "kind": "not_asked" } | { "kind": "absent" } | { "kind": "passage" } & Span | { "kind": "not_in_text", quote: string, };

export type EvidenceForm = "sentence" | "quote";

export type ExpectedError = { variable: string,
/**
 * The share of labels that differ from the reference.
 */
error: Figure,
/**
 * The share of labels that differ from those of the complete protocol.
 */
differs: number, };

export type ExportContents = "items" | "labels" | "decisions" | "thinkaloud" | "notes" | "predictions" | "traces" | "comparisons" | "rooms" | "codebook";

export type ExportFormat = "csv" | "excel_csv" | "jsonl" | "xlsx" | "parquet" | "qdc" | "prm";

export type ExportRequest = { contents: ExportContents,
/**
 * Without one, the ending of the path decides.
 */
format?: ExportFormat, path: string, overwrite: boolean,
/**
 * For `prm`, the one rater whose ratings are wanted.
 */
coder?: string, };

export type Exported = { rows: number, notes: Array<Note>, };

export type FailureCount = { coder: string,
/**
 * The message of the first such failure.
 */
cause: string, items: number, };

/**
 * What a model is told of its first attempt when it tries again.
 */
export type Feedback = "none" | "steps" | "full";

/**
 * A number with its 95% interval, or the reason that there is none.
 */
export type Figure = { value: number | null, interval: Interval | null, undefined: string | null, };

export type FileTranscript = { file: string, text: string, label: Value | null, utterances: Array<TimedText>,
/**
 * Why the file could not be read to its end.
 */
error: ErrorReply | null, recorded_seconds: number, words: number, fillers: number, fillers_by_word: { [key in string]: number }, fillers_per_minute: number, hedges: number, hedges_by_word: { [key in string]: number }, silent_segments: number, silent_seconds: number, longest_silence: number, seconds_to_first_word: number | null,
/**
 * The seconds of recording up to the last confirmation that was not withdrawn.
 */
seconds_to_confirmation: number | null, changes_of_mind: number, };

export type FindingsSummary = { defects: number, worst: Impact | null, debated: boolean,
/**
 * Whether a juror or a mode has no verdict.
 */
failed: boolean,
/**
 * Whether the jury as a whole has no verdict.
 */
undecided: boolean, is_correct: boolean | null, };

export type Forecast = {
/**
 * The number of items outside the sample.
 */
items: number,
/**
 * While this is false, errors are not known, and times assume a usual share of disputes.
 */
sample_decided: boolean, embedding_model: string | null,
/**
 * The strategies, fastest first. The apprentice is among them once it can be trained.
 */
ways: Array<StrategyForecast>,
/**
 * The strategy with which a run has begun to label the corpus, and whether it has labelled every current item.
 */
begun: [CorpusStrategy, boolean] | null,
/**
 * False while some model has not run here, and its time is a guess.
 */
timed: boolean,
/**
 * The number of sample votes under an earlier version of the prompt, if a run would add others under today's.
 */
earlier_votes: number,
/**
 * For each variable, what the apprentice learned.
 */
schoolings: Array<string>, notes: Array<Note>, };

export type GatherRequest = { dir: string,
/**
 * The models to gather, named as when adding one. An empty list stands for all installed ones and a speech model.
 */
sources: Array<string>, };

export type GatheredModels = { dir: string, models: Array<Model>, };

export type GroupShares = {
/**
 * The group's value in the column. It is empty for the items that have none.
 */
group: string, reference_items: number, other_items: number, categories: Array<CategoryShare>, };

export type Health = "good" | "warning" | "broken";

export type HealthCheck = { name: string, health: Health, finding: string,
/**
 * How to mend it; empty where all is well.
 */
hint: string, remedy?: Remedy, };

export type HesitantItem = { key: ItemKey, item: string, excerpt: string, coder: string,
/**
 * A score from 0 to 1, relative to this coder's other items.
 */
hesitation: number,
/**
 * The share of other coders' blind labels that differ from this coder's.
 */
disagreement: number | null,
/**
 * Which third of the items with a `disagreement` it is in, from the least hesitant.
 */
third: number | null, signals: HesitationSignals, };

export type HesitationReport = { summary: string,
/**
 * The items, with the most hesitant first.
 */
items: Array<HesitantItem>,
/**
 * The mean disagreement in the least, the middling and the most hesitant third.
 */
thirds: [number, number, number] | null, };

export type HesitationSignals = { recorded_seconds: number, words: number, fillers: number, fillers_by_word: { [key in string]: number }, fillers_per_minute: number, hedges: number, hedges_by_word: { [key in string]: number }, silent_segments: number, silent_seconds: number, longest_silence: number, seconds_to_first_word: number | null,
/**
 * The seconds of recording up to the last confirmation that was not withdrawn.
 */
seconds_to_confirmation: number | null, changes_of_mind: number, };

export type HistoryQuery = {
/**
 * Null starts with the latest action.
 */
before: ActionKey | null, limit: number, };

export type HtmlExport = { request: ReportRequest,
/**
 * Whether to give the items' own ids in place of numbers.
 */
ids: boolean,
/**
 * Whether to give coders' own names in place of pseudonyms.
 */
names: boolean, path: string, overwrite: boolean, };

export type HtmlExported = {
/**
 * The real names behind the pseudonyms. They are for the owner alone, and the file does not hold them.
 */
pseudonyms: Array<Pseudonym>, notes: Array<string>, };

export type Impact = "neutral" | "minor" | "major" | "fatal";

export type Interval = { low: number, high: number, };

export type Invitation = {
/**
 * The address at which the code can be typed.
 */
address: string,
/**
 * The address with the code in it, after `#join=`.
 */
link: string,
/**
 * The link as a QR code: rows of `#` for dark and `.` for light, with no margin.
 */
qr: Array<string>, fingerprint: string | null, };

/**
 * The items that have one of these ids, and those that have one of these values in a column.
 */
export type ItemChoice = {
/**
 * The id of a text that was split stands for all of its paragraphs.
 */
ids: Array<string>,
/**
 * Pairs of a column and a value.
 */
having: Array<[string, string]>, };

export type ItemComparisonQuery = { item: ItemKey,
/**
 * Shows verdicts, others' ratings and the correct answer of every trace. Later ratings of them are not blind.
 */
reveal: boolean, reveal_labels: boolean, };

export type ItemDetail = { id: string, text: string, metadata: Array<[string, string]>, verdict: DecisionView | null, members: Array<MemberAnswers>,
/**
 * The labels of coders who are not on the jury, and outdated ones.
 */
others: Array<OtherCoderLabel>,
/**
 * The label of `jury-calibrated`, with the probability that it is right.
 */
calibrated: [Value, number] | null, ruling: RulingView | null, };

export type ItemDetailQuery = { item: ItemKey, variable: string,
/**
 * Whether the person agrees to see labels of items that they have yet to label.
 */
reveal: boolean, };

export type ItemKey = number;

export type ItemLine = { key: ItemKey, id: string, excerpt: string, in_sample: boolean, metadata: Array<[string, string]>, };

export type ItemMarks = { flagged: boolean, skipped: boolean, note: string, };

export type ItemQuery = { search: string, sample_only: boolean, after: ItemKey, };

export type ItemsImport = { file: TableFile,
/**
 * The id column. Null finds a column named id, and "" takes ids from the content.
 */
id: string | null,
/**
 * The text columns, which are joined by a blank line. An empty list finds a column named text.
 */
text: Array<string>, split_paragraphs: boolean,
/**
 * Passes over rows with no text, which are otherwise an error.
 */
skip_empty: boolean,
/**
 * Gives the items that the study has the file's texts and metadata. The file then needs no column of texts.
 */
update: boolean, };

export type ItemsImported = { added: number,
/**
 * The number of items that the study already had.
 */
unchanged: number,
/**
 * The number of items that were given other metadata or another text, and of those the ones given another text.
 */
updated: number, corrected: number, skipped_empty: number, items: number, sample: number, notes: Array<Note>, outcome: ActionOutcome, };

/**
 * The items behind a figure.
 */
export type ItemsLink = { title: string, items: Array<ItemKey>,
/**
 * If set, the link leads to every decision at this stage, since the items would be too many to list.
 */
stage: Stage | null,
/**
 * The categories whose definitions these items call into question.
 */
confused: Array<Value>, };

export type ItemsPreview = { table: TablePreview, id: string | null, text: Array<string>, };

export type JoinReply = { room: RoomKey, name: string,
/**
 * The bearer token of all later calls. The browser keeps the token that it sent if that was its own under this
 * name, or was new and has at least 32 characters. So a browser that makes its own can safely ask again.
 */
secret: string, };

export type JoinRequest = { code: string, name: string, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type JudgePlan = { members: Array<string>, moderator: string, mode: JudgingMode, traces: number,
/**
 * The number of traces on which a verdict is missing.
 */
to_judge: number,
/**
 * The number of calls for the jurors' own readings. Later calls depend on what the jurors find.
 */
juror_calls: number,
/**
 * The number of failed calls on the traces already judged. `failures` has each juror's first of each kind.
 */
failed_calls: number, failures: Array<Note>,
/**
 * Why the last run broke down, if it did.
 */
last_error: string | null, notes: Array<Note>, };

export type JudgeRequest = {
/**
 * Null, here and in the next two, uses the value in `study.yaml`. A run saves the members and the moderator.
 */
members: Array<string> | null,
/**
 * An empty name means the first member.
 */
moderator: string | null, mode: JudgingMode | null,
/**
 * Judges only this many traces, drawn by a hash of their ids.
 */
limit: number | null,
/**
 * Asks again where a reply was cut off or outside the schema.
 */
retry_failed: boolean, };

/**
 * The counts are over all the traces of the run, those judged earlier too, and by the mode that was asked for.
 */
export type JudgeSummary = {
/**
 * It is false if the run was paused.
 */
finished: boolean, mode: JudgingMode, traces: number, judged: number,
/**
 * The number of traces with a wrong step.
 */
flagged: number, defects: number, debated: number,
/**
 * The number of traces on which the jury as a whole has no verdict.
 */
undecided: number,
/**
 * The defects that were dropped from the jurors' and the moderator's replies.
 */
dropped: DroppedDefects, failed_calls: number,
/**
 * The first failure of each kind for each juror, as "juror, trace: cause".
 */
failures: Array<Note>, seconds: number, calls: number,
/**
 * The input tokens as the server counts them, cached ones included.
 */
input_tokens: number, output_tokens: number,
/**
 * The time spent waiting for the server, without the time for loading models.
 */
model_seconds: number, };

export type JudgementView = { value: Value | null, evidence: Evidence,
/**
 * Whether the value needs evidence and has none that is in the text.
 */
unsupported: boolean,
/**
 * Whether it was given under earlier wording.
 */
is_stale: boolean, failure: string | null, probabilities: { [key in string]: number } | null,
/**
 * What to pass to `conversation`.
 */
answer: AnswerKey | null, };

/**
 * How the jurors' verdicts become one. Each mode is a coder, and is scored like a juror.
 */
export type JudgingMode = "deliberate" | "consolidate" | "majority" | "all";

export type JuryComparison = { member: string, first: boolean, best: boolean, n: number,
/**
 * The number of items on which the jury, or the new wording, does better. `losses` counts the opposite.
 */
wins: number, losses: number, p: number, };

export type JuryPlan = { items: number,
/**
 * The items on which something is still to be asked.
 */
items_to_ask: number, members: Array<MemberPlan>, calls: number,
/**
 * Tokens that the server has to read, beyond those that it has cached.
 */
input_tokens: number, output_tokens: number, seconds: number,
/**
 * Always true, since a member is timed in its trial.
 */
timed: boolean,
/**
 * The number of sample votes that were cast under an earlier version of the prompt.
 */
earlier_votes: number,
/**
 * Whether the sample has, or after this run will have, votes under today's version beside them.
 */
mixes_prompts: boolean, notes: Array<Note>, };

export type JuryRequest = {
/**
 * Null, here and below, uses the value in `study.yaml`. A run saves the values that it is given.
 */
members: Array<string> | null, evidence: EvidenceForm | null,
/**
 * Whether members reason before they vote.
 */
reasoning?: boolean,
/**
 * How to label the items outside the sample. Without an embedding model, `apprentice` is `early`.
 */
corpus?: CorpusStrategy,
/**
 * The apprentice's embedding model.
 */
apprentice?: string, tolerance?: number,
/**
 * Asks again where a reply was cut off or outside the schema.
 */
retry_failed: boolean,
/**
 * Asks again for the votes that were cast under an earlier version of the prompt.
 */
ask_again?: boolean, };

export type JurySettings = {
/**
 * The jury's members. The first one presides.
 */
members: Array<string>, evidence: EvidenceForm,
/**
 * Whether members reason before they vote, which gives a trace of each.
 */
reasoning?: boolean,
/**
 * The most tokens of context that a model is given. Memory grows with it.
 */
max_context: number,
/**
 * The embedding model on which the apprentice learns. With none, a corpus run takes the largest installed.
 */
apprentice?: string,
/**
 * The share of errors allowed among the apprentice's labels. With none, the jury's own on the sample.
 */
tolerance?: number,
/**
 * The raw `audit` key. `Supervision` reads it and `supervisor` when they are needed.
 */
audit: JsonValue | null, supervisor: JsonValue | null, };

/**
 * Column names. Null finds the usual name, and "" means that there is no such column.
 */
export type LabelColumnNames = { item: string | null, coder: string | null,
/**
 * In a long table, the column that names the variable to which `value` belongs.
 */
variable: string | null, value: string | null, evidence: string | null,
/**
 * For a wide table, each variable's column.
 */
variables: { [key in string]: string }, };

export type LabelsImport = { file: TableFile,
/**
 * Whether the coder is a person or a model, which is needed for a new coder.
 */
kind: CoderKind | null,
/**
 * Whose labels they are, where no column says.
 */
coder: string | null, columns: LabelColumnNames, repeats: RepeatPolicy | null,
/**
 * Adds the variables and categories that the file uses and the codebook lacks.
 */
extend_codebook: boolean, };

export type LabelsImported = { added: number,
/**
 * The number of labels that the study already had, or that gave way to a repeat.
 */
unchanged: number, coders: Array<string>, notes: Array<Note>, outcome: ActionOutcome, };

export type LabelsPreview = { table: TablePreview, columns: LabelColumnNames,
/**
 * What extending the codebook would add, going by the start of the file.
 */
lacking: Array<string>,
/**
 * Whose labels they seem to be, where no column says.
 */
coder: string | null, };

export type LaidOutReport = { report: Report, pages: Array<VariablePage>, };

export type LatentItem = { item: string, label: string, probability: number, };

export type LatentLabels = {
/**
 * Why the lists are empty.
 */
undefined: string | null, classes: Array<string>, items: Array<LatentItem>, coders: Array<CoderErrorEstimate>, };

/**
 * The level of measurement, which says how far apart two values are.
 */
export type Level = "nominal" | "ordinal" | "interval" | "ratio";

export type LikelyLabel = { item: string, value: Value, probability: number, };

/**
 * A column of the items that looks like labels, from which the form can start a variable.
 */
export type LikelyLabelColumn = { name: string, values: Array<string>, };

export type MajorityBaseline = { value: Value,
/**
 * The number of items compared, including failed votes.
 */
n: number, failed: number, accuracy: number | null, accuracy_interval: Interval | null, kappa: number | null, kappa_interval: Interval | null,
/**
 * The mean F1 over the classes that the reference or the coder used.
 */
macro_f1: number | null, macro_f1_interval: Interval | null,
/**
 * Why a figure above is null.
 */
undefined: string | null, };

export type MarkKey = number;

export type MarkKind = "link" | "divergence" | "note" | "wrong_reason";

/**
 * An exact McNemar test of two sets of answers on the items that both have.
 */
export type McNemarTest = { n: number,
/**
 * The number of items on which the jury, or the new wording, does better. `losses` counts the opposite.
 */
wins: number, losses: number, p: number, };

export type MemberAnswers = { name: string, vote: JudgementView | null, deliberation: Deliberation | null, };

export type MemberLine = { name: string,
/**
 * Whether they have voted on the item in view.
 */
voted: boolean,
/**
 * How often they were in the minority. `gave_way` counts how often they then moved to the majority.
 */
in_minority: number, gave_way: number, };

export type MemberPlan = { name: string, imported: boolean, votes: number,
/**
 * The number of deliberations, which is an estimate until the votes are in.
 */
deliberations: number, seconds: number, };

export type MemberRecord = { name: string, family: string | null,
/**
 * This and the fields below are `None` for a member whose votes were imported.
 */
digest: string | null, context: number | null, sampling: Record<string, unknown> | null, };

export type Membership = "waiting" | "member" | "out";

export type Message = { role: MessageRole, content: string, };

export type MessageRole = "system" | "user" | "assistant";

export type Model = { name: string,
/**
 * The name in lower case and with its tag, by which names are compared.
 */
full_name: string, kind: ModelKind, family: string, parameters: string,
/**
 * The model's size, in bytes.
 */
size: number, context: number | null, digest: string,
/**
 * The result of its trial, or null until it has been tried here.
 */
trial: TrialReport | null, };

export type ModelKind = "chat" | "embedding" | "speech" | "other" | "cloud";

export type ModelList = { server: ServerSummary,
/**
 * This machine's memory, in bytes.
 */
memory: number, installed: Array<Model>,
/**
 * A jury of three model families, as strong as this machine's memory allows.
 */
suggested: Array<SuggestedModel>,
/**
 * The models that Moot fetches by itself when they are first needed.
 */
on_demand: Array<SuggestedModel>,
/**
 * The best jury that needs no download.
 */
ready: Array<string>,
/**
 * The bytes to download for each model in the catalogue.
 */
sizes: { [key in string]: number }, };

/**
 * A task that a client has named, so that a reloaded page can find it again.
 */
export type NamedTask = { name: string, command: string, };

/**
 * A mark to store. Steps are numbered from 1.
 */
export type NewMark = { item: ItemKey, kind: MarkKind, trace: TraceKey | null, step: number | null, other_trace: TraceKey | null, other_step: number | null, note: string, };

export type NewModel = {
/**
 * An Ollama name, a speech model's name, `hf:OWNER/REPO`, a folder or a GGUF file.
 */
source: string, name: string | null, };

export type NewRoom = {
/**
 * A `team` room is made once; asking again gives the open one.
 */
kind: RoomKind,
/**
 * A name for this request. If it is sent again, it has no second effect.
 */
request: string | null,
/**
 * Null uses the variable's question.
 */
title: string | null,
/**
 * Null uses the first variable.
 */
variable: string | null,
/**
 * Where a norming room's items come from. Null is `unsampled`.
 */
items: RoomItems | null,
/**
 * The largest number of items, unless they are named. Null is 10.
 */
count: number | null,
/**
 * Shows the members' stored votes at each reveal. A huddle then counts models among the coders who disagree.
 */
seat_jury: boolean,
/**
 * For a huddle, whether the person agrees to see labels of items that they have yet to label.
 */
reveal: boolean, };

export type NewStudy = { name: string | null,
/**
 * A codebook file to start from.
 */
codebook: string | null, };

/**
 * Something that the user should know about work that succeeded. In JSON it is its text alone.
 */
export type Note = string;

export type OpenedDesk = { codebook: Codebook, view: DeskView,
/**
 * The number of the supervisor's requests that wait until the desk is opened again.
 */
later: number, };

export type OpeningVerdict = { juror: string, defects: Array<Defect>, };

export type OtherCoderLabel = { coder: string, kind: CoderKind, said: JudgementView, blind: boolean, outdated: boolean, };

export type Overview = { name: string, codebook: Codebook, settings: Settings,
/**
 * `settings.traces`, which is left out while it has only defaults.
 */
trace_settings: TraceSettings, items: number, traces: number,
/**
 * Whether the reasoning jury has judged any trace.
 */
traces_judged: boolean,
/**
 * The names of the items' metadata.
 */
columns: Array<string>, sample: number,
/**
 * Why no sample could be drawn.
 */
sample_problem: ErrorReply | null, coders: Array<Coder>,
/**
 * For each variable, the number of sample items that the jury has decided under its current wording.
 */
decided: Array<number>,
/**
 * The members whose decisions those are.
 */
jury: Array<string>,
/**
 * The members of a jury that has run since, and whose decisions do not stand yet.
 */
waiting_jury: Array<string> | null,
/**
 * Whether some decisions on the sample were given under earlier wording, so that a run would ask again.
 */
has_stale_decisions: boolean,
/**
 * The number of traces' problems that are among the items.
 */
stray_problems: number,
/**
 * The number of the history's latest action, or 0.
 */
last_action: ActionKey,
/**
 * The model of each member in the settings, of either jury.
 */
seats: { [key in string]: SeatModel }, last_run: Run | null,
/**
 * Whether some process is running the jury now.
 */
running: boolean,
/**
 * What this program is doing for the study, or for no study, at a client's request.
 */
tasks: Array<NamedTask>,
/**
 * The number of requests that await a supervisor.
 */
to_review: number,
/**
 * Whether a run has labelled every item outside the sample, as the study now stands.
 */
corpus_labelled: boolean,
/**
 * The number of decisions outside the sample that a finished run left without a label, since every vote failed.
 */
corpus_unlabelled: number, edited: Array<EditedVariable>, notes: Array<Note>, };

export type OwnAnswer = { value: Value | null, evidence: Span | null,
/**
 * The request for a ruling on this variable, if the review desk has one.
 */
request: ReviewRequest | null, };

export type PackExport = {
/**
 * For a pack of labels, null is the coder whom the pack of items was for.
 */
coder: string | null, path: string, overwrite: boolean, };

export type PackInfo = { cargo: PackKind, coder: string,
/**
 * The name of the study.
 */
name: string, };

export type PackKind = "items" | "labels";

/**
 * What a pack holds. After an import, the counts are of what was new.
 */
export type PackSummary = { cargo: PackKind, coder: string, items: number, labels: number, transcripts: number, notes: Array<Note>, };

export type Page<T, K> = { rows: Array<T>,
/**
 * What to pass as `after` for the next page, if there may be one.
 */
next: K | null,
/**
 * How many rows all pages hold, where that is quick to know.
 */
total: number | null, };

/**
 * A phrase for the desk to list.
 */
export type PhraseExample = { say: string, does: string, };

export type PhraseTest = { words: string, focus: number, };

/**
 * Which items the desk goes through.
 */
export type Pile = "sample" | "all" | "flagged" | "skipped" | "review" | "assigned";

export type Playback = { take: TakeKey,
/**
 * Where to start, in milliseconds.
 */
from: number, };

/**
 * A price in US dollars for a million tokens.
 */
export type Price = { input: number, output: number, };

export type Privacy = {
/**
 * Whether all texts must stay on this machine, whatever was confirmed.
 */
local_only: boolean,
/**
 * The machine-wide file that sets `local_only`, if one does.
 */
enforced_by: string | null, allowed_hosts: Array<string>,
/**
 * Another machine that `OLLAMA_HOST` or the study's `servers` names, until the user confirms it.
 */
unconfirmed: string | null, };

export type PrivacyChange = { "allow": string } | { "forget": string } | { "local_only": boolean };

export type Progress = { step: string, done: number,
/**
 * The amount of work, or 0 if it is not known.
 */
total: number, unit: ProgressUnit, per_second: number | null, seconds_left: number | null,
/**
 * A line on the results so far, or on what the work is waiting for.
 */
detail: string, };

export type ProgressUnit = "items" | "bytes";

export type Pseudonym = { name: string, pseudonym: string, };

export type Quotation = { step: number,
/**
 * The quotation's place within that step.
 */
span: Span, text: string, };

export type Rating = "correct" | "neutral" | "wrong";

export type RatingAction = "correct" | "neutral" | "wrong" | "clear" | "first_wrong" | "rest_correct";

export type RecentStudy = { name: string, dir: string, };

export type RecordedItem = { id: string, text: string,
/**
 * The coder's label for each variable.
 */
labels: Array<Value | null>, note: string, recording: Recording | null, };

export type Recording = { takes: Array<TakeView>, signals: HesitationSignals, };

export type RecordingQuery = { coder: string, item: ItemKey,
/**
 * Whether the person agrees to see labels of items that they have yet to label.
 */
reveal: boolean, };

export type RecordingUpdate = { recording: boolean,
/**
 * The loudest sample since the last pulse, from 0 to 1.
 */
peak: number,
/**
 * Whether the microphone delivers no sound at all.
 */
silent: boolean,
/**
 * How many pieces of sound are waiting to be transcribed.
 */
waiting: number, problem: ErrorReply | null,
/**
 * Whether "next item" was said. The window does the moving on, since it knows what is being typed.
 */
next: boolean,
/**
 * The new view of the desk, if speech has changed it.
 */
view: DeskView | null, };

/**
 * What became of the sample's items.
 */
export type ReferenceItems = { used: number,
/**
 * The number of used items on which people split. Each counts as the average over their labels.
 */
split: number, unlabelled: number,
/**
 * The number of unlabelled items that the reference labelled only after seeing others' labels.
 */
not_blind: number, };

export type Remarks = { justification: string,
/**
 * Whether the chosen answer is only the least bad one.
 */
none_adequate: boolean, };

export type Remedy = { "action": "choose_study" } | { "action": "restore_snapshot" } | { "action": "import_items" } | { "action": "import_labels" } | { "action": "import_as_model" } | { "action": "import_traces" } | { "action": "edit_codebook" } | { "action": "confirm_labels", "about": string } | { "action": "keep_votes", "about": string } | { "action": "map_values", "about": [string, Array<[string, string]>] } | { "action": "show_history" } | { "action": "undo" } | { "action": "confirm" } | { "action": "merge_coders", "about": [string, string] } | { "action": "change_kind" } | { "action": "update_items" } | { "action": "set_problems_apart" } | { "action": "adopt_jury" } | { "action": "replace_codebook" } | { "action": "extend_codebook" } | { "action": "map_columns" } | { "action": "choose_column", "about": string } | { "action": "choose_sheet" } | { "action": "choose_encoding" } | { "action": "skip_empty" } | { "action": "split_paragraphs" } | { "action": "name_coder" } | { "action": "choose_coder_kind" } | { "action": "choose_repeats" } | { "action": "edit_sample" } | { "action": "choose_members" } | { "action": "set_tolerance" } | { "action": "raise_context" } | { "action": "run_jury" } | { "action": "run_corpus" } | { "action": "retry_failed" } | { "action": "ask_again" } | { "action": "review" } | { "action": "edit_supervisor", "about": string } | { "action": "judge_traces" } | { "action": "score_traces" } | { "action": "list_traces" } | { "action": "export_rewards" } | { "action": "open_report" } | { "action": "transcribe" } | { "action": "assign_items" } | { "action": "list_rooms" } | { "action": "choose_port" } | { "action": "list_models" } | { "action": "add_model", "about": string } | { "action": "name_model" } | { "action": "gather_models" } | { "action": "edit_servers" } | { "action": "allow_server", "about": string } | { "action": "turn_off_local_only" } | { "action": "check_setup" } | { "action": "choose_variable" } | { "action": "mark_missing", "about": string } | { "action": "describe_scale" };

/**
 * Which label stands where one coder has two different labels for an item.
 */
export type RepeatPolicy = "first" | "last";

export type Report = { study: string, items: number, sample: number, members: Array<MemberRecord>,
/**
 * The usage of all the study's runs together.
 */
usage: Usage,
/**
 * The same usage, split into votes, deliberation and the supervisor.
 */
usage_by_step: [Usage, Usage, Usage] | null,
/**
 * The audit of all variables together.
 */
audit: Audit, variables: Array<VariableReport>, notes: Array<Note>, };

export type ReportCell = { text: string,
/**
 * Text in smaller type: an interval, or why there is no figure.
 */
note: string,
/**
 * The categories that the text names.
 */
values: Array<Value>, look: CellStyle, link: ItemsLink | null, };

export type ReportRequest = {
/**
 * The reference coder. Null takes the one in `study.yaml`, or else chooses one.
 */
reference: string | null,
/**
 * The epsilon of the alternative annotator test. Null is 0.2, as for experts.
 */
epsilon: number | null,
/**
 * A column of the items' metadata, for whose values the corpus shares are given too.
 */
by?: string,
/**
 * Whether to give only what is cheap enough to follow a run with: stages, failures and plain scores.
 */
brief: boolean, };

export type ReportSection = { id: string, title: string,
/**
 * What the figures say.
 */
findings: Array<string>, tables: Array<ReportTable>,
/**
 * What the figures mean.
 */
explanation: string, };

export type ReportTable = {
/**
 * A table with a title is a detail, which starts folded away.
 */
title: string, columns: Array<string>, rows: Array<Array<ReportCell>>, };

export type RequestsExport = { path: string, overwrite: boolean,
/**
 * Includes the requests that already have a ruling.
 */
all: boolean, };

export type RequestsExported = { decide: number, audit: number, };

export type Restored = { snapshot: SnapshotLine, items: number,
/**
 * Where the database that was replaced now is.
 */
replaced: string | null,
/**
 * The number of recordings that the snapshot does not know, which were moved beside that database.
 */
recordings_set_aside: number, };

export type RetryAccuracy = { model: string, feedback: Feedback,
/**
 * The number of attempts, including failed calls, which count as wrong.
 */
attempts: number,
/**
 * The number of attempts whose correct answer is known. The figures are over these.
 */
checked: number,
/**
 * The accuracy of the first attempts at the same problems.
 */
before: Figure, accuracy: Figure, };

export type RetryLine = { key: TraceKey, coder: string, feedback: Feedback | null, answer: string | null, is_correct: boolean | null, };

export type RetryRequest = { model: string, feedback: Feedback, limit: number | null, };

export type RetrySummary = {
/**
 * It is false if the run was paused.
 */
finished: boolean,
/**
 * The number of traces in which the jury found a wrong step, up to the limit, without spoken traces and retries.
 */
flagged: number,
/**
 * The number of new attempts that this run made.
 */
attempts: number,
/**
 * Each failure as "trace: cause". The next run asks these again.
 */
failures: Array<string>, accuracy: Array<RetryAccuracy>, calls: number,
/**
 * The input tokens as the server counts them, cached ones included.
 */
input_tokens: number, output_tokens: number,
/**
 * The time spent waiting for the server, without the time for loading models.
 */
model_seconds: number, };

export type Reveal = { votes: Array<VoteLine>,
/**
 * The counts of the current votes, with the commonest first.
 */
tally: Array<[Value, number]>,
/**
 * Votes from the study's store. They count in none of the room's figures.
 */
stored: Array<StoredVote>, adjudicated: Value | null, };

export type RevealedFindings = { correct_answer: string | null, is_correct: boolean | null,
/**
 * The verdicts of the modes, latest first, and then of the jurors. The first without a failure is the jury's.
 */
verdicts: Array<TraceVerdict>,
/**
 * The ratings of everyone but the reader.
 */
ratings: Array<[string, Array<Rating | null>]>, retries: Array<RetryLine>, };

export type ReviewRequest = { task: ReviewTask, candidates: Array<Candidate>,
/**
 * The person's own remarks.
 */
remarks: Remarks,
/**
 * Another supervisor whose ruling stands, with their justification.
 */
ruled_by: [string, string] | null, };

export type ReviewTask = "decide" | "audit";

export type RevisionReport = { edits: Array<WordingChange>,
/**
 * Whether the jury had other members then, so that the wording is not the only difference.
 */
other_jury: boolean,
/**
 * The number of sample items that were decided under both wordings.
 */
items: number, changed: number, before: Score, after: Score, paired: McNemarTest,
/**
 * The coder whose labels both are scored against, where those too were made under the earlier wording.
 */
outdated_reference: string | null, };

export type RoomAgreement = { revealed: number, level: Level,
/**
 * Krippendorff's alpha of the blind votes, and of the current ones.
 */
blind: Figure, current: Figure,
/**
 * The current alpha minus the blind alpha.
 */
lift: number | null, };

export type RoomCall = { room: RoomKey,
/**
 * A name for this request that the client has not used in this room. Sent again, it has no second effect.
 */
request: string | null, } & ({ "act": "vote", position: number, value: Value, } | { "act": "say", text: string, } | { "act": "note", category: string | null, text: string, } | { "act": "leave" } | { "act": "share_transcript", on: boolean, } | { "act": "admit", name: string, same_person: boolean, } | { "act": "remove", name: string, } | { "act": "hand_over", name: string, } | { "act": "reveal", position: number, } | { "act": "go", position: number, } | { "act": "adjudicate", position: number, value: Value | null, } | { "act": "close" });

export type RoomEvent = {
/**
 * The event's number, from 1. The last one that a client has is its cursor.
 */
seq: number,
/**
 * Milliseconds since 1970.
 */
at: number, by: string, } & ({ "event": "opened" } & RoomSetup | { "event": "asked", visitor: VisitorKey | null, known: boolean, } | { "event": "admitted", name: string, } | { "event": "removed", name: string, } | { "event": "handed_over", name: string, } | { "event": "voted", position: number, value: Value | null, blind: boolean, } | { "event": "revealed", position: number, stored: Array<StoredVote>, } | { "event": "changed", position: number, from: Value, to: Value, majority: Value | null, } | { "event": "moved", position: number, } | { "event": "said", position: number, text: string, } | { "event": "noted", position: number, category: string | null, text: string, } | { "event": "adjudicated", position: number, value: Value | null, } | { "event": "showed", glimpse: WatchedDesk | null, } | { "event": "shared_transcript", on: boolean, } | { "event": "spoke" } | { "event": "closed" });

export type RoomItem = { key: ItemKey, id: string, text: string,
/**
 * The codebook as it read when the room opened. Outside a shadow room it has only the room's variable.
 */
codebook: Codebook, };

export type RoomItemQuery = { room: RoomKey,
/**
 * The position of an item that has been in view. Null is the item now in view, or on the watched coder's desk.
 */
position: number | null, };

/**
 * Where a room's items come from. Unless they name ids, a member draws from the items that they can already see.
 */
export type RoomItems = "unsampled" | "sample" | "flagged" | { "ids": Array<string> };

export type RoomKey = number;

export type RoomKind = "norming" | "huddle" | "shadow" | "team";

export type RoomLine = { key: RoomKey, kind: RoomKind, title: string, code: string, host: string,
/**
 * In a shadow room, the coder who is watched.
 */
opener: string,
/**
 * When the room was opened, in milliseconds since 1970.
 */
opened: number, closed: boolean, members: number, waiting: number, items: number, meter: RoomAgreement | null, };

export type RoomNote = { by: string,
/**
 * The id of the item that was in view.
 */
item: string | null, category: string | null, text: string, };

export type RoomSetup = { kind: RoomKind, code: string, title: string,
/**
 * The codebook when the room opened, with only the variable that is voted on, or with all in a shadow room.
 */
codebook: Codebook,
/**
 * Each item's key and id.
 */
items: Array<[ItemKey, string]>, persist_votes: boolean, seats_jury: boolean,
/**
 * The browser of the member who opened it, unless the study's owner did.
 */
visitor: VisitorKey | null, };

/**
 * A room's results over the items that were revealed.
 */
export type RoomSummary = { title: string,
/**
 * Null in a shadow room, like `meter`.
 */
variable: Variable | null, meter: RoomAgreement | null,
/**
 * What the figures say to do next.
 */
advice: string, conformity: { [key in string]: Conformity }, disputed: Array<DisputedItem>,
/**
 * The pairs of values that were disputed, with those on the most items first.
 */
pairs: Array<DisputedPair>, adjudicated: number, notes: Array<RoomNote>, };

export type RoomUpdate = {
/**
 * The number of events sent so far. It stays 0 for someone who waits, so that they get all events once admitted.
 */
cursor: number, standing: Membership, closed: boolean,
/**
 * Up to 500 events after the cursor that was given. The chat and the notes are among them.
 */
events: Array<RoomEvent>,
/**
 * The room's current state. Null for someone who is not a member, and for the team's members.
 */
view: RoomView | null, };

export type RoomUpdateQuery = { room: RoomKey,
/**
 * The cursor of the last update, or 0.
 */
after: number,
/**
 * Holds the reply for up to 15 seconds, until there is something new.
 */
wait: boolean, };

export type RoomView = { kind: RoomKind, title: string, code: string, you: string, host: string,
/**
 * Whether the viewer may do what the host does.
 */
leads: boolean, persist_votes: boolean, members: Array<MemberLine>,
/**
 * Each waiting name, with whether the study knows it. Empty unless the viewer leads.
 */
waiting: Array<[string, boolean]>,
/**
 * Null in a shadow room.
 */
round: RoundView | null, meter: RoomAgreement | null, shadow: ShadowView | null, };

export type RoundView = {
/**
 * The position of the item in view, counted from 0.
 */
position: number, total: number,
/**
 * How many items have been in view.
 */
reached: number, own: Value | null,
/**
 * Null until the host reveals.
 */
revealed: Reveal | null, };

export type RulingView = { supervisor: string, task: ReviewTask, value: Value, evidence: Evidence, remarks: Remarks,
/**
 * What to pass to `conversation`, if a model gave the ruling.
 */
answer: AnswerKey | null, };

export type Run = { members: Array<MemberRecord>, status: RunStatus, error: string | null,
/**
 * The number of items that it has been through.
 */
decided: number,
/**
 * The start, in milliseconds since 1970.
 */
started: number, ended: number | null, };

export type RunStatus = "running" | "paused" | "failed" | "finished";

export type RunSummary = {
/**
 * It is false if the run was paused.
 */
finished: boolean, items: number, decided: number, embedded: number, seconds: number, stages: { [key in Stage]?: number },
/**
 * The number of decisions for which no member had a vote.
 */
unlabelled: number, failed_votes: number,
/**
 * The first failure of each kind, as "member, item: cause".
 */
failures: Array<Note>, calls: number,
/**
 * The input tokens as the server counts them, cached ones included.
 */
input_tokens: number, output_tokens: number,
/**
 * The time spent waiting for the server, without the time for loading models.
 */
model_seconds: number, };

export type SampleSettings = { size: number, seed: number, stratify: string | null, };

export type Score = {
/**
 * The number of items compared, including failed votes.
 */
n: number, failed: number, accuracy: number | null, accuracy_interval: Interval | null, kappa: number | null, kappa_interval: Interval | null,
/**
 * The mean F1 over the classes that the reference or the coder used.
 */
macro_f1: number | null, macro_f1_interval: Interval | null,
/**
 * Why a figure above is null.
 */
undefined: string | null, };

export type ScoreRequest = {
/**
 * Null scores everyone.
 */
coder: string | null,
/**
 * Null is "gold", or else whoever has rated the most traces.
 */
reference: string | null,
/**
 * The least impact that makes a step wrong.
 */
threshold: Impact,
/**
 * Whether every step after the first wrong one is wrong too.
 */
carry_forward: boolean, };

export type ScoredKind = "mode" | "juror" | "rater";

export type SeatModel = {
/**
 * The member's name without the number of its seat.
 */
name: string,
/**
 * This equals the `full_name` of the installed model.
 */
full_name: string, };

/**
 * An Ollama, or an OpenAI-compatible endpoint.
 */
export type ServerEntry = string | ServerSettings;

export type ServerSettings = { url: string,
/**
 * How many calls the server is sent at once. With none, a run measures how many are worthwhile.
 */
concurrency?: number,
/**
 * Whether its models think before they answer. Ollama says so itself, and other servers do not.
 */
thinking: boolean, };

export type ServerSummary = { address: string, version: string,
/**
 * Whether Moot started the server.
 */
private: boolean, };

export type ServingInfo = { study: string,
/**
 * False where it listens on loopback alone.
 */
lan: boolean,
/**
 * The server's addresses, with the likeliest to work first.
 */
urls: Array<string>,
/**
 * The SHA-256 of the certificate, as browsers show it.
 */
fingerprint: string | null, self_signed: boolean, };

export type Settings = { sample: SampleSettings,
/**
 * The coder whose labels the others are scored against.
 */
reference: string | null,
/**
 * The model family of each imported coder.
 */
families: { [key in string]: string }, jury: JurySettings,
/**
 * The model servers. With none, runs use this machine's Ollama, or the one in `OLLAMA_HOST`.
 */
servers?: Array<ServerEntry>,
/**
 * The raw `thinkaloud` key, which `ThinkAloudSettings` reads when it is needed.
 */
thinkaloud: JsonValue | null,
/**
 * The raw `rooms` key, which `RoomSettings` reads when it is needed.
 */
rooms: JsonValue | null, traces?: TraceSettings, };

export type ShadowView = { coder: string,
/**
 * Whether the viewer is that coder.
 */
is_you: boolean,
/**
 * The coder's desk. Null while it is closed.
 */
glimpse: WatchedDesk | null,
/**
 * Their utterances on the item in view. Null unless they share them.
 */
transcript: Array<string> | null, };

export type Share = { estimate: number, interval: Interval,
/**
 * The estimate from the reference labels alone.
 */
sample_estimate: number, sample_interval: Interval,
/**
 * How far the labeller is relied on, from 0 to 1.
 */
lambda: number, };

export type SharesReport = {
/**
 * The coder whose labels of other items narrow the intervals. Null where the reference labels are all there is.
 */
labeller: string | null, reference_items: number,
/**
 * The number of items with no reference label, or in a stratified sample of all that the labeller labelled.
 */
other_items: number, categories: Array<CategoryShare>,
/**
 * Why there are no categories.
 */
undefined: string | null,
/**
 * The column of the items' metadata whose values are the groups.
 */
by: string | null, groups: Array<GroupShares>, };

export type SharingOptions = {
/**
 * The port to listen on. With 0, any free port is used.
 */
port: number,
/**
 * Names by which others reach this machine, besides its own name and its addresses.
 */
names: Array<string>,
/**
 * The lab's certificate and its key, as PEM files. Without them, Moot signs its own.
 */
certificate: string | null, key: string | null, };

export type SharingStatus = {
/**
 * Null while no server is running.
 */
serving: ServingInfo | null,
/**
 * The options that the window last used.
 */
options: SharingOptions, };

export type SnapshotLine = {
/**
 * The newest is 1.
 */
number: number,
/**
 * Milliseconds since 1970.
 */
made: number, seconds_ago: number, bytes: number, file: string, };

/**
 * A range of a text, counted in Unicode code points. `end` is exclusive.
 */
export type Span = { start: number, end: number, };

export type SpeechChoices = { settings: ThinkAloudSettings, microphone: string | null, };

export type SpeechSetup = { settings: ThinkAloudSettings, phrases: Array<PhraseExample>,
/**
 * The bytes to fetch before the chosen model can be used.
 */
download: number | null,
/**
 * The names of the speech models in the catalogue, and of those installed.
 */
models: Array<string>,
/**
 * Null is the system's default microphone.
 */
microphone: string | null,
/**
 * Whether the study's folder is known to be synced.
 */
synced: boolean, };

/**
 * The latest label that was given or taken back by voice.
 */
export type SpokenLabel = {
/**
 * The id of the item that it was spoken on.
 */
item: string, variable: number, value: Value | null, said: string, };

export type SpokenStep = {
/**
 * The take to pass to `play`, together with `start`, which is in milliseconds.
 */
take: TakeKey, start: number, end: number, has_audio: boolean,
/**
 * The seconds of the silent segment before it, if there is one.
 */
silence: number | null, fillers: Array<Span>, };

export type Stage = "unanimous" | "majority" | "deliberation" | "no_majority" | "early" | "apprentice";

export type StageShare = { stage: Stage, items: number,
/**
 * The number of these items that have a reference label.
 */
scored: number, accuracy: number | null, };

export type Stance = { step: number, faulty: boolean,
/**
 * Whether the juror held the opposite before.
 */
conceded: boolean, };

export type StepRating = { trace: TraceKey,
/**
 * The step's number, counted from 1.
 */
step: number, act: RatingAction, };

export type StepScores = {
/**
 * The harmonic mean of `faulty_found` and `clean_passed`.
 */
first_error_f1: Figure,
/**
 * The share of faulty traces whose first error is found exactly.
 */
faulty_found: Figure,
/**
 * The share of clean traces that are called clean.
 */
clean_passed: Figure,
/**
 * The harmonic mean of `wrong_step_recall` and `correct_step_recall`.
 */
balanced_f1: Figure, wrong_step_recall: Figure, correct_step_recall: Figure,
/**
 * The counterpart of `balanced_f1` for whole traces.
 */
response_balanced_f1: Figure,
/**
 * The F1 of each trace's set of wrong steps, averaged.
 */
section_f1: Figure,
/**
 * `section_f1` without predictions after the last wrong step, as in DeltaBench's script.
 */
section_f1_trimmed: Figure, };

/**
 * A label from the study that is shown at the reveal: a jury member's, or in a huddle a coder's.
 */
export type StoredVote = { coder: string, is_model: boolean, value: Value, evidence: Span | null, };

export type StrategyForecast = { way: CorpusStrategy,
/**
 * The time and the calls count only the answers that are not stored yet.
 */
seconds: number, calls: number,
/**
 * The share of items about which no member is asked.
 */
spared: number,
/**
 * The expected error of each variable. It is empty until the sample is decided.
 */
variables: Array<ExpectedError>, };

export type SuggestedModel = { name: string,
/**
 * The size of the download, in bytes.
 */
size: number, licence: string, installed: boolean, };

export type Supervision = {
/**
 * How many unanimous decisions are checked.
 */
audit: number, supervisor: SupervisorSettings, };

export type SupervisorMode = "person" | "model" | "api";

export type SupervisorPlan = { model: string, requests: number, texts: number,
/**
 * The expected cost, if texts would leave the machine.
 */
cost: CostEstimate | null,
/**
 * The question that the person must agree to, if there is one.
 */
question: string | null,
/**
 * A hash of these requests, this model and this address, which the run must be given back.
 */
confirmation: string, };

export type SupervisorRunRequest = {
/**
 * A local model to use in place of the supervisor in the settings.
 */
model: string | null,
/**
 * The plan's `confirmation`, once the person has agreed to it.
 */
confirmed: string | null, };

export type SupervisorSettings = { mode: SupervisorMode, model: string | null, send_texts: boolean,
/**
 * The most US dollars to spend over all of the study's runs.
 */
spend_limit: number | null, price: Price | null, };

export type SupervisorSetup = { settings: Supervision,
/**
 * The Anthropic models whose prices Moot knows.
 */
api_models: Array<string>, };

export type SupervisorSummary = {
/**
 * It is false if the run was paused.
 */
finished: boolean, ruled: number,
/**
 * Each failure as "item, variable: cause". The next run asks these again.
 */
failures: Array<string>, open: number,
/**
 * The US dollars spent in this run.
 */
spent: number, };

/**
 * The supervisor's work on the decisions with no majority.
 */
export type SupervisorWork = { ruled: number, open: number, none_adequate: number,
/**
 * The names of those who ruled or audited.
 */
supervisors: Array<string>, };

export type TableFile = {
/**
 * A file, or a folder of text files.
 */
path: string,
/**
 * The file's encoding, such as `windows-1252`. Without it, the encoding is detected.
 */
encoding: string | null,
/**
 * The sheet to read from a workbook. Without it, the sheet whose header fits best is read.
 */
sheet?: string | null, };

/**
 * The start of a file, as an import would read it.
 */
export type TablePreview = {
/**
 * A description of the format, such as "CSV, separated by semicolons".
 */
format: string, columns: Array<string>, rows: Array<Array<string>>, };

export type TakeKey = number;

/**
 * One take of a recording. Times are milliseconds from its start.
 */
export type TakeView = { key: TakeKey,
/**
 * The take's length. Null while it is being recorded or transcribed.
 */
millis: number | null, has_audio: boolean, utterances: Array<UtteranceView>, };

export type Team = {
/**
 * The open room through which coders join from a browser, if there is one.
 */
room: RoomKey | null, coders: Array<TeamCoder>, items: number,
/**
 * The number of items that several coders have.
 */
shared_items: number,
/**
 * Each variable's id, with the agreement among the team's blind labels so far.
 */
agreement: Array<[string, Agreement]>,
/**
 * The coder whose pack this study was opened from, if any. The packs of such a study carry labels back.
 */
pack_coder: string | null, notes: Array<Note>, };

export type TeamCoder = { name: string, assigned: number,
/**
 * The number of assigned items that have a label for every variable.
 */
finished: number,
/**
 * Whether a browser has been admitted under this name.
 */
joined: boolean,
/**
 * Whether a pack has been exported for them.
 */
packed: boolean, };

export type ThinkAloudSettings = {
/**
 * The name of a speech model, or its folder.
 */
model: string,
/**
 * The spoken language, as a code such as `de`.
 */
language: string, keep_audio: boolean,
/**
 * Whether new sound goes into the study's folder even if that is synced.
 */
audio_in_folder: boolean,
/**
 * The study's own language file.
 */
phrases: string | null,
/**
 * A pause of more seconds than this is a silent segment.
 */
silence: number, fillers: Array<string>, hedges: Array<string>, };

export type Threshold = {
/**
 * The least confidence at which the apprentice takes an item.
 */
confidence: number,
/**
 * The number of held-out items that reach it. `error` is their share of errors, and `bound` its exact 90% bound.
 */
items: number, error: number, bound: number, };

/**
 * A piece of a transcript, with its times in seconds.
 */
export type TimedText = { start: number, end: number, text: string, };

export type TraceComparison = { id: string, text: string,
/**
 * The item's traces, with people's first.
 */
columns: Array<TraceView>,
/**
 * The blind labels of the coders who left no trace.
 */
others: Array<[string, Array<TraceLabel>]>, marks: Array<TraceMark>, };

/**
 * All but `unreviewed` say what the jury found, so without `reveal` they look only among traces already seen.
 */
export type TraceFilter = "unreviewed" | "flagged" | "clean" | "wrong_reason" | "debated" | "failed";

export type TraceKey = number;

export type TraceLabel = { variable: string, value: Value,
/**
 * A passage of the item's text.
 */
evidence: Evidence, };

export type TraceLine = { key: TraceKey, id: string, item: ItemKey,
/**
 * The start of the item's text.
 */
excerpt: string, coder: string, origin: TraceOrigin, feedback: Feedback | null, steps: number,
/**
 * The number of steps that the reader has rated.
 */
rated_steps: number,
/**
 * Whether the reader has rated every step, or found a wrong one.
 */
reviewed: boolean, judged: boolean,
/**
 * Null if it is not judged, or the reader is blind to it.
 */
found: FindingsSummary | null, };

export type TraceListQuery = { search: string, only: TraceFilter | null,
/**
 * The traces behind a score. Without `reveal`, only those already seen are listed.
 */
among?: Array<TraceKey>,
/**
 * Gives every row its `found`. The person's later ratings of the judged ones among them are not blind.
 */
reveal: boolean, after: TraceKey, };

export type TraceMark = { key: MarkKey, person: string, item: ItemKey, kind: MarkKind, trace: TraceKey | null, step: number | null, other_trace: TraceKey | null, other_step: number | null, note: string, };

export type TraceOrigin = "imported" | "model" | "spoken" | "retry";

export type TraceQuery = { trace: TraceKey,
/**
 * Shows verdicts, others' ratings and the correct answer. The person's later ratings of it are not blind.
 */
reveal: boolean,
/**
 * Whether the person agrees to see labels of items that they have yet to label, which a trace can give away.
 */
reveal_labels: boolean, };

export type TraceScores = {
/**
 * Null where nobody has rated a step.
 */
reference: string | null,
/**
 * Everyone who could be the reference.
 */
raters: Array<string>, threshold: Impact, carry_forward: boolean,
/**
 * The scores of the modes, then the jurors, then the raters.
 */
coders: Array<CoderScores>, retries: Array<RetryAccuracy>, notes: Array<string>, };

export type TraceSettings = {
/**
 * The jurors. With none, the codebook jury's members judge.
 */
members: Array<string>,
/**
 * With none, the first member moderates.
 */
moderator: string | null, mode: JudgingMode,
/**
 * The most rounds of a debate.
 */
rounds: number,
/**
 * The most tokens that a thinking model may spend on one call. Zero turns its thinking off.
 */
thinking_tokens: number,
/**
 * The price of each model, by its name.
 */
prices: { [key in string]: Price }, };

export type TraceVerdict = {
/**
 * A juror's name, or `deliberate`, `consolidate` or `majority`.
 */
judge: string, is_mode: boolean, defects: Array<DefectView>, dropped: DroppedDefects, failure: string | null,
/**
 * The debate of the `deliberate` mode. It has no turns where nothing was disputed.
 */
debate: Debate | null, usage: Usage,
/**
 * What to pass to `conversation`.
 */
answer: AnswerKey | null, };

export type TraceView = { key: TraceKey, id: string, item: ItemKey, item_id: string,
/**
 * The problem, or the text that was labelled.
 */
text: string,
/**
 * What was asked about the text, unless it is the whole problem.
 */
task: string | null, coder: string, origin: TraceOrigin, steps: Array<string>,
/**
 * The audio and timing of each step. Empty unless the trace was spoken.
 */
speech: Array<SpokenStep>, signals: HesitationSignals | null, answer: string | null, labels: Array<TraceLabel>,
/**
 * The reader's own ratings.
 */
ratings: Array<Rating | null>,
/**
 * Whether the jury has a verdict on it, shown or not.
 */
judged: boolean,
/**
 * Null while the reader is blind to this trace. Once they have seen it, it is always given.
 */
revealed: RevealedFindings | null,
/**
 * The attempt that this one is a retry of.
 */
retry_of: TraceKey | null, feedback: Feedback | null, };

export type TracesImport = { file: TableFile,
/**
 * The rater whose step labels the file holds. Null means "gold".
 */
coder: string | null,
/**
 * Which labels stand where that rater has labelled a trace differently before. Null makes that an error.
 */
repeats: RepeatPolicy | null, };

export type TracesImported = { added: number,
/**
 * The number of traces that the study already had.
 */
unchanged: number, steps: number,
/**
 * The number of traces that were given step labels.
 */
labelled: number, coders: Array<string>,
/**
 * The number of problems that were new. They are kept apart from the items.
 */
items: number, notes: Array<string>, outcome: ActionOutcome, };

export type TranscribeRequest = {
/**
 * Recordings, or folders of them.
 */
files: Array<string>,
/**
 * The labels to listen for.
 */
labels: Array<string>, model: string | null, language: string | null, };

/**
 * A trial's result in words.
 */
export type TrialReport = { can_sit: boolean,
/**
 * What works as it should, as a short clause for each finding.
 */
findings: Array<string>,
/**
 * What Moot works around or goes without, or else why the model cannot sit, as short clauses.
 */
adaptations: Array<string>,
/**
 * The seconds that a vote on a text of about 50 words takes.
 */
seconds_a_vote: number | null, };

export type UndoRequest = {
/**
 * Null is the latest action.
 */
number: ActionKey | null,
/**
 * Whether to go on if later work rests on it.
 */
with_later: boolean, };

export type Undone = {
/**
 * The later work that is taken back with it.
 */
later: Array<string>,
/**
 * Its number in the history. It is null in a preview, and where there was nothing to change.
 */
action: ActionKey | null, summary: string, effect: Effect,
/**
 * The effect in sentences, which are none if nothing leaves the results or comes into them.
 */
sentences: Array<string>, notes: Array<Note>, };

export type Usage = { calls: number,
/**
 * The input tokens as the server counts them, cached ones included.
 */
input_tokens: number, output_tokens: number,
/**
 * The time spent waiting for the server, without the time for loading models.
 */
model_seconds: number, };

export type UtteranceKey = number;

export type UtteranceView = { key: UtteranceKey, start: number, end: number,
/**
 * The seconds of the silent segment before it, if there is one.
 */
silence: number | null, words: Array<WordView>, corrected: string | null, };

export type Value = boolean | string | Array<string>;

export type ValueCount = { value: Value, items: number, };

export type Variable = { id: string, type: VariableType, question: string, categories?: Array<Category>, };

export type VariablePage = { id: string, question: string, summary: Array<string>, sections: Array<ReportSection>,
/**
 * Each category that the jury gave, with its items. A ruling may since have changed their labels.
 */
values: Array<[Value, Array<ItemKey>]>, };

export type VariableReport = { id: string, question: string, summary: Array<string>,
/**
 * Null until a run has been through the items outside the sample.
 */
corpus: CorpusReport | null,
/**
 * This and the next three fields are null in a brief report.
 */
agreement: AgreementReport | null, dawid_skene: DawidSkeneReport | null, shares: SharesReport | null,
/**
 * The results before the variable was last edited, beside today's.
 */
revision: RevisionReport | null,
/**
 * The number of sample items that were opened before an edit, and so may have shaped it.
 */
development_items: number, methods: string, reference: string | null,
/**
 * Why that is the reference, or why there is none.
 */
reference_reason: string, reference_candidates: Array<string>, reference_items: ReferenceItems,
/**
 * The jury's sources, its members in order, then the other coders.
 */
coders: Array<CoderScore>, commonest: MajorityBaseline | null,
/**
 * The source or member to use: the most accurate, if it beats the commonest answer.
 */
best: string | null,
/**
 * How `jury-calibrated` pools the votes.
 */
calibration: string | null,
/**
 * The tests of `jury` against its first member and its best member.
 */
comparisons: Array<JuryComparison>, epsilon: number | null,
/**
 * Whether the drawn items had unequal chances, so that scores weigh them unequally.
 */
weighted: boolean, type: VariableType, decided: number,
/**
 * The number of decisions for which no member had a vote. No stage counts them.
 */
unlabelled: number, stages: Array<StageShare>, flipped: number,
/**
 * How often the jury gave each category.
 */
values: Array<ValueCount>, supervisor: SupervisorWork, audit: Audit, conformity: Array<CoderConformity>, failures: Array<FailureCount>, outdated: number,
/**
 * The coder that the matrix sets against the reference: `jury`, or the best model where no jury has run.
 */
confusions_of: string | null,
/**
 * The cells of the matrix, for a variable with one category an item. An item on which people split is in the cell
 * of each of their labels.
 */
confusions: Array<ConfusionCell>,
/**
 * The most confused pairs, worst first. With no reference, these are the pairs on which coders differ most.
 */
confused: Array<ConfusedPair>, };

export type VariableType = "single" | "multiple" | "boolean" | "ordinal" | "text";

export type VisitedRoom = { key: RoomKey, standing: Membership, closed: boolean,
/**
 * The room's kind and title. Null unless they are a member.
 */
about: [RoomKind, string] | null, };

export type VisitorKey = number;

/**
 * All that a browser needs to know on arriving.
 */
export type VisitorStatus = { role: CallerRole, name: string | null,
/**
 * The rooms that this visitor has asked to join, with the newest first.
 */
rooms: Array<VisitedRoom>,
/**
 * Whether they are on the team and have items to label.
 */
has_assignment: boolean,
/**
 * The variables on which they may open a room. Null where they may open none.
 */
may_open: Array<Variable> | null, };

export type VoteLine = { name: string,
/**
 * Null where they first voted after the reveal.
 */
blind: Value | null, current: Value, };

export type WatchedDesk = { item: ItemKey, id: string,
/**
 * The place in the room's codebook of the variable in focus.
 */
focus: number,
/**
 * For each variable, the label and the highlighted passage.
 */
answers: Array<[Value | null, Span | null]>, };

export type Welcome = { person: string,
/**
 * False while the person goes by their login.
 */
named: boolean, recent_studies: Array<RecentStudy>,
/**
 * Where new studies are offered a folder.
 */
studies_folder: string, };

export type WordView = { text: string, start: number, filler: boolean, };

export type WordingChange = { part: string, before: string, after: string, };
