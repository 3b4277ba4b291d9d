//! Runs the jury: asks for every missing answer on the sample and, if wanted, on the corpus, and stores the decisions.

use std::time::Instant;

use moot_base::{Error, Remedy, Result};
use moot_core::jury::{FINAL, FIRST_ROUND, prompt};
use moot_core::keys::CoderKey;

use super::decide::{BATCH_WHEN_IDLE, DecisionWriter, RunSummary};
use super::plan::{self, JuryPlan};
use super::{JuryRequest, corpus, embedder, jury::CodebookJury, members::Member, route::Shortcuts};
use crate::juries::runner::{Runner, call::context_for};
use crate::study::current::notes;
use crate::study::history::{ResultsBefore, carryover::questions};
use crate::study::store::{CoderKind, CorpusStrategy, MemberRecord, RunManifest, RunPurpose};
use crate::study::{Context, StudyLock};

pub fn run(context: &Context, request: JuryRequest) -> Result<RunSummary> {
    let began = Instant::now();
    context.task.update(|progress| progress.step = "Seating the jury".into());
    let study = context.open_study()?;
    let _lock = study.hold(StudyLock::Run)?;
    let strategy = request.corpus;
    let mut jury = CodebookJury::open(context, study, request)?;
    // The plan tries the members, and one that cannot sit leaves the study as it was.
    let plan = plan::of(context, &jury, &jury.items)?;
    if !jury.snapshot.variables().any(|(position, _)| jury.has_voter(position)) {
        let message = format!("{} has no label on the sample under this codebook", jury.members[0].name);
        let error =
            Error::new(message, "Import its labels again, say that the earlier ones hold, or take it off the jury.");
        return Err(error.with(Remedy::ImportLabels));
    }
    let saved = context.save_settings(&jury.study, &jury.settings)?;
    enrol(&mut jury)?;
    let store = &jury.study.store;
    let (asked, before) =
        (questions(store, &jury.snapshot)?, ResultsBefore::of_run(store, jury.snapshot.setup_hash())?);
    let warning = before.as_ref().and_then(ResultsBefore::warning);
    let lacks_embedder = strategy == Some(CorpusStrategy::Apprentice) && jury.embedder.is_none() && jury.pool.is_some();
    let no_apprentice = lacks_embedder.then(embedder::no_embedder_note);
    plan.notes
        .iter()
        .cloned()
        .chain(asked.clone())
        .chain(warning)
        .chain(no_apprentice)
        .for_each(|note| context.task.note(note));

    let (purpose, pool) = ((RunPurpose::Labels, jury.snapshot.setup_hash()), jury.pool.clone());
    let mut runner = Runner::begin(context, store, purpose, &manifest(&jury, &plan), pool, plan.longest)?;
    store.write(|| {
        store.add_seats(runner.key, jury.snapshot.members()).and_then(|()| store.begin_batch(Some(runner.key), false))
    })?;
    let items = if strategy.is_some() { store.item_count()? as usize } else { jury.items.len() };
    let mut decisions = DecisionWriter::new(&jury, items);
    let ended = label_sample(context, &mut decisions, &mut runner, &plan)
        .and_then(|()| strategy.map_or(Ok(()), |it| corpus::label(context, &mut decisions, &mut runner, it, &plan)));
    let ended = runner.end(ended);
    saved.action.map(|action| store.extend_action(action)).transpose()?;
    let (finished, mut usage) = ended?;
    // The codebook may have been edited meanwhile, and then this run's decisions are set aside too.
    let now = context.open_study().and_then(|_| crate::study::StudySnapshot::read(store))?;
    let raised = questions(store, &now)?.into_iter().filter(|question| !asked.contains(question));
    let replaced = before.map(|before| before.replaced(store)).transpose()?.flatten();
    raised.chain(replaced).chain(notes::on_results(store, &now)?).for_each(|note| context.task.note(note));
    usage += runner.caller.timings().embedding;
    Ok(RunSummary { finished, usage, seconds: began.elapsed().as_secs_f64(), ..decisions.into_summary() })
}

fn label_sample(context: &Context, decisions: &mut DecisionWriter, runner: &mut Runner, plan: &JuryPlan) -> Result<()> {
    let (to_ask, idle): (Vec<_>, Vec<_>) =
        decisions.jury.items.iter().copied().partition(|it| plan.to_ask.contains(it));
    let none = &Shortcuts::default();
    idle.chunks(BATCH_WHEN_IDLE)
        .try_for_each(|batch| decisions.decide(runner, none, batch).and(context.task.check()))?;
    decisions.ask_about(runner, none, &to_ask, Some(plan.seconds))?;
    decisions.check_that_each_member_voted()?;
    runner.store.finish_batch()
}

/// Makes coders of the new members and of the two sources.
fn enrol(jury: &mut CodebookJury) -> Result<()> {
    let (store, snapshot) = (&jury.study.store, &mut jury.snapshot);
    let mut coder = |name: &str, kind| -> Result<CoderKey> {
        let coder = snapshot.coder(name).cloned().map_or_else(|| store.add_coder(name, kind, None), Ok)?;
        Ok(snapshot.coders.entry(coder.key).or_insert(coder).key)
    };
    for member in &mut jury.members {
        member.coder = coder(&member.name, CoderKind::Model)?;
    }
    coder(FIRST_ROUND, CoderKind::Derived)?;
    coder(FINAL, CoderKind::Derived)?;
    jury.make_current();
    Ok(())
}

fn manifest(jury: &CodebookJury, plan: &JuryPlan) -> RunManifest {
    let record = |Member { name, family, seated, .. }: &Member| {
        let imported = MemberRecord { name: name.clone(), family: None, digest: None, context: None, sampling: None };
        let own = seated.as_ref().map_or(imported, |it| it.record(name, Some(context_for(it, plan.longest))));
        MemberRecord { family: family.clone(), ..own }
    };
    RunManifest {
        moot: env!("CARGO_PKG_VERSION").into(),
        ollama: jury.pool.as_ref().and_then(|pool| pool.ollama_version()),
        prompt_version: prompt::VERSION - u32::from(plan.earlier_votes > 0 && !plan.mixes_prompts),
        mixes_prompts: plan.mixes_prompts,
        members: jury.members.iter().map(record).collect(),
        codebook: jury.snapshot.codebook.clone(),
        settings: jury.settings.clone(),
    }
}
