//! Draws a report as a web page that needs nothing else and has no script.

use minijinja::{Environment, context, value::Serde};
use moot_base::{Error, Result};
use moot_core::keys::ItemKey;

use crate::results::report::layout::LaidOutReport;

pub fn render(LaidOutReport { report, pages }: &LaidOutReport) -> Result<String> {
    let mut templates = Environment::new();
    let ids = report.ids.clone();
    templates.add_filter("item_id", move |key: i64| ids.get(&ItemKey(key)).cloned().unwrap_or_default());
    let given = context! {
        study => report.study.clone(), items => report.items, sample => report.sample, notes => Serde(&report.notes),
        pages => Serde(pages), version => env!("CARGO_PKG_VERSION"),
    };
    // The name's ending turns escaping on.
    let page = templates.render_named_str("report.html", include_str!("page.html"), given);
    page.map_err(|error| Error::new(format!("the report could not be drawn: {error}"), "Please report it."))
}
