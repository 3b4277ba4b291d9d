//! Rooms' events, and the browsers that have asked to come in.

use moot_base::Result;
use moot_core::keys::{CoderKey, ItemKey, RoomEventKey, RoomKey, VariableKey, VisitorKey};
use moot_core::rooms::{Actor, events::RoomEvent};

use super::Store;
use super::columns::{Json, json};

/// A request to a room, known by the name that its client gave it.
pub struct RoomRequest {
    pub visitor: Option<VisitorKey>,
    /// It is `None` for a request that opens a room.
    pub within: Option<RoomKey>,
    pub name: String,
}

impl Store {
    /// Stores an event and gives its room's key. Without a room, the event opens one.
    pub fn add_room_event(&self, room: Option<RoomKey>, event: &RoomEvent) -> Result<RoomKey> {
        let sql = "INSERT INTO room_events (room, event) VALUES (coalesce(?, (SELECT coalesce(max(key), 0) + 1 FROM room_events)), ?)";
        self.insert(sql, (room, Json(self.with_keys(event.clone())?))).map(|key| room.unwrap_or(key))
    }

    /// An event is stored with coders' keys in place of their names, so that it outlives a rename.
    fn with_keys(&self, mut event: RoomEvent) -> Result<RoomEvent> {
        for name in event.names() {
            *name = self.key_of_name(name)?.to_string();
        }
        Ok(event)
    }

    /// Lets `change` take events out of each room, for an erasure. It sees keys in place of names.
    pub fn rewrite_rooms(&self, change: impl Fn(Vec<RoomEvent>) -> Vec<RoomEvent>) -> Result<()> {
        for room in self.column::<RoomKey>("SELECT DISTINCT room FROM room_events", ())? {
            let rows = self.all("SELECT key, event FROM room_events WHERE room = ? ORDER BY key", [room], |row| {
                Ok((row.get::<_, RoomEventKey>(0)?, json(row, 1)?))
            })?;
            let (keys, events): (Vec<_>, _) = rows.into_iter().unzip();
            let mut left = change(events).into_iter();
            keys.iter().try_for_each(|key| match left.next() {
                Some(event) => self.execute("UPDATE room_events SET event = ? WHERE key = ?", (Json(event), key)),
                None => self.execute("DELETE FROM room_events WHERE key = ?", [key]),
            })?;
        }
        self.execute("DELETE FROM room_requests WHERE room NOT IN (SELECT room FROM room_events)", ())
    }

    /// Gives the room that this request was answered with, if it has been.
    pub fn room_of_request(&self, RoomRequest { visitor, within, name }: &RoomRequest) -> Result<Option<RoomKey>> {
        let sql = "SELECT room FROM room_requests WHERE visitor = ? AND within = ? AND request = ?";
        self.first(sql, (visitor.unwrap_or_default(), within.unwrap_or_default(), name), |row| row.get(0))
    }

    pub fn add_room_request(&self, RoomRequest { visitor, within, name }: &RoomRequest, room: RoomKey) -> Result<()> {
        let sql = "INSERT INTO room_requests VALUES (?, ?, ?, ?)";
        self.execute(sql, (visitor.unwrap_or_default(), within.unwrap_or_default(), name, room))
    }

    pub fn add_revealed_vote(&self, variable: VariableKey, coder: CoderKey, item: ItemKey) -> Result<()> {
        self.execute("REPLACE INTO revealed_votes VALUES (?, ?, ?)", (variable, coder, item))
    }

    /// Gives the coder and the item of each vote on a variable that a room has revealed.
    pub fn revealed_votes(&self, variable: VariableKey) -> Result<Vec<(CoderKey, ItemKey)>> {
        self.all(
            "SELECT n.coder, item FROM revealed_votes v JOIN names n ON n.key = v.coder WHERE variable = ?",
            [variable],
            |row| row.try_into(),
        )
    }

    /// Visits each later event's key, its room and the event.
    pub fn each_room_event(
        &self,
        after: RoomEventKey,
        mut visit: impl FnMut(RoomEventKey, RoomKey, RoomEvent),
    ) -> Result<()> {
        self.each("SELECT key, room, event FROM room_events WHERE key > ? ORDER BY key", [after], |row| {
            let mut event: RoomEvent = json(row, 2)?;
            for name in event.names() {
                *name = self.name_of(name.parse::<i64>().map_err(|_| moot_base::Error::damaged_study())?.into())?;
            }
            visit(row.get(0)?, row.get(1)?, event);
            Ok(())
        })
    }

    pub fn add_visitor(&self, secret_hash: &str, name: &str) -> Result<Actor> {
        let person = self.key_of_name(name)?;
        let key = self.insert("INSERT INTO visitor_rows (secret_hash, person) VALUES (?, ?)", (secret_hash, person))?;
        Ok(Actor { name: self.name_of(person)?, visitor: Some(key) })
    }

    pub fn visitor(&self, secret_hash: &str) -> Result<Option<Actor>> {
        let sql = "SELECT name, v.key FROM visitor_rows v JOIN names n ON n.key = person WHERE secret_hash = ?";
        self.first(sql, [secret_hash], |row| Ok(Actor { name: row.get(0)?, visitor: row.get(1)? }))
    }

    /// Gives everyone under whose name the study holds anything, labels apart.
    pub fn other_people(&self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT coder FROM assignments UNION SELECT name FROM place_rows JOIN names ON key = person
            UNION SELECT person FROM takes";
        self.column(sql, ())
    }

    /// Gives the items on which these coders have ever given a variable different values.
    pub fn items_with_several_values(&self, variable: VariableKey, coders: &[CoderKey]) -> Result<Vec<ItemKey>> {
        let sql = "SELECT item FROM judgements WHERE definition IN (SELECT key FROM definitions WHERE variable = ?)
            AND coder IN (SELECT value FROM json_each(?)) GROUP BY item
            HAVING (min(value) != max(value) OR min(definition) != max(definition)) AND item IN (SELECT key FROM items)";
        self.column(sql, (variable, Json(coders)))
    }

    pub fn flagged_items(&self) -> Result<Vec<ItemKey>> {
        self.column("SELECT DISTINCT item FROM marks WHERE flagged", ())
    }
}
