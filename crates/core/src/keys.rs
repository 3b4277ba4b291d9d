//! Gives each table of a study its own key type, so that one key cannot be passed for another.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

macro_rules! keys {
    ($($name:ident),*) => {$(
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
        pub struct $name(pub i64);

        impl $name {
            /// No stored row has this key.
            pub const NONE: Self = Self(0);
            pub const MIN: Self = Self(i64::MIN);
            pub const MAX: Self = Self(i64::MAX);
        }

        impl From<i64> for $name {
            fn from(key: i64) -> Self {
                Self(key)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        #[cfg(feature = "sql")]
        impl rusqlite::ToSql for $name {
            fn to_sql(&self) -> rusqlite::Result<rusqlite::types::ToSqlOutput<'_>> {
                self.0.to_sql()
            }
        }

        #[cfg(feature = "sql")]
        impl rusqlite::types::FromSql for $name {
            fn column_result(column: rusqlite::types::ValueRef<'_>) -> rusqlite::types::FromSqlResult<Self> {
                column.as_i64().map(Self)
            }
        }
    )*};
}

keys!(ItemKey, CoderKey, RunKey, JudgementKey, AnswerKey, ImportKey, ChargeKey);
keys!(ActionKey, BatchKey, RulingKey, FileVersionKey, VariableKey, DefinitionKey, CategoryKey);
keys!(TraceKey, MarkKey, TakeKey, UtteranceKey, RoomKey, RoomEventKey, VisitorKey);
