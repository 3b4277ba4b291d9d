use moot_engine::jury::Way;
use moot_engine::jury::corpus::WITHOUT_EMBEDDER;
use moot_engine::jury::corpus::forecast::{ExpectedError, Forecast, WayForecast};
use moot_engine::report::layout::fine_percent;

use crate::console::{count, duration};
use crate::table;

fn command(way: Way) -> String {
    match way {
        Way::Apprentice => "--corpus (with the apprentice)",
        Way::Early => "--corpus --no-apprentice",
        Way::Full => "--corpus --full",
    }
    .into()
}

pub fn describe(Forecast { items, ways, timed, schoolings, notes, embedding_model, .. }: &Forecast) -> String {
    let times = ways.iter().map(|WayForecast { way, seconds, calls, spared, .. }| {
        let time = if *calls == 0 { "all stored".into() } else { duration(*seconds) };
        [command(*way), time, calls.to_string(), fine_percent(*spared)]
    });
    let mut text = format!(
        "\n\nFor the {} outside the sample{}:\n\n{}",
        count(*items as usize, "item"),
        if *timed { "" } else { " (times are a guess until these models have run here)" },
        table::render(["moot jury run", "Time", "Calls", "Spared the jury"], 1, times)
    );
    let variables = ways.first().map_or(0, |way| way.variables.len());
    let errors = (0..variables).flat_map(|at| ways.iter().map(move |way| (way.way, &way.variables[at])));
    let errors = errors.map(|(way, ExpectedError { variable, error, differs })| {
        let error = error.value.zip(error.interval).map_or("no reference".into(), |(error, interval)| {
            format!("{} ({} to {})", fine_percent(error), fine_percent(interval.low), fine_percent(interval.high))
        });
        [variable.clone(), command(way), error, fine_percent(*differs)]
    });
    if variables > 0 {
        text += &format!("\n{}", table::render(["Variable", "Way", "Expected error", "Differs from full"], 2, errors));
    }
    let advice = embedding_model.is_none().then_some(WITHOUT_EMBEDDER);
    text + &schoolings
        .iter()
        .chain(notes)
        .map(String::as_str)
        .chain(advice)
        .map(|note| format!("\n{}", table::paragraph(note)))
        .collect::<String>()
}
