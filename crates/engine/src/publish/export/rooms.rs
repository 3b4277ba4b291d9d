//! Exports every room's events as an audit trail.

use std::io::Write;

use moot_base::Result;
use serde_json::{Value as Json, json};

use super::Exporter;
use crate::people::room_state::RoomStates;

const OWN: [&str; 8] = ["value", "blind", "from", "to", "majority", "name", "category", "text"];

impl Exporter<'_> {
    pub(super) fn rooms(&self, out: &mut dyn Write) -> Result<u64> {
        let mut rooms = RoomStates::new(self.context.open_study()?.store);
        rooms.catch_up()?;
        let columns =
            ["room", "kind", "variable", "seq", "at", "by", "event", "item"].into_iter().chain(OWN).chain(["details"]);
        let mut sheet = self.table(out, columns)?;
        for (_, room) in rooms.all() {
            for event in &room.events {
                let Json::Object(mut fields) = json!(room.redacted(event)) else {
                    unreachable!("an event is a struct")
                };
                let mut take = |name: &str| fields.shift_remove(name).unwrap_or_default();
                let variable = room.variable().map(|variable| &variable.id);
                let mut cells = Vec::from(cells![room.setup.code, room.setup.kind, variable]);
                cells.extend(["seq", "at", "by", "event"].map(&mut take));
                let item = take("position").as_u64().and_then(|at| room.setup.items.get(at as usize));
                cells.push(json!(item.map(|(_, id)| id)));
                cells.extend(OWN.map(&mut take));
                cells.push(if fields.is_empty() { Json::Null } else { fields.into() });
                sheet.add(&cells)?;
            }
        }
        self.finish(sheet)
    }
}
