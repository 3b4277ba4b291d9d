//! Who is calling, and how far they are trusted.

use moot_core::rooms::{Actor, Standing};
use serde::Serialize;
use ts_rs::TS;

use crate::{Code, Context, Error, Result};

/// From the least trusted up.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "CallerRole")]
pub enum Role {
    Stranger,
    /// Has asked with a right code, and is in no room.
    Guest,
    /// Has been admitted to a room or to the team.
    Member,
    /// The study's owner, in a browser on another machine.
    Host,
    /// The study's owner at this machine, whose microphone and speaker are theirs.
    Local,
}

/// What a door knows of a caller.
#[derive(Debug, Clone)]
pub enum Caller {
    Local,
    Host,
    /// With the secret that the browser showed, if any.
    Browser(Option<String>),
}

impl Context<'_> {
    pub(crate) fn role(&self) -> Result<Role> {
        Ok(match &self.caller {
            Caller::Local => Role::Local,
            Caller::Host => Role::Host,
            Caller::Browser(_) => match self.visitor()? {
                None => Role::Stranger,
                Some(visitor) => {
                    let hall = self.hall()?;
                    let is_inside =
                        hall.rooms()?.all().any(|(_, room)| room.standing(&visitor) == Some(Standing::Member));
                    if is_inside { Role::Member } else { Role::Guest }
                }
            },
        })
    }

    /// The visitor whose secret the browser showed.
    pub(crate) fn visitor(&self) -> Result<Option<Actor>> {
        let Caller::Browser(Some(secret)) = &self.caller else { return Ok(None) };
        self.hall()?.rooms()?.store.visitor(&moot_core::digest::of(secret))
    }

    pub(crate) fn is_owner(&self) -> bool {
        !matches!(self.caller, Caller::Browser(_))
    }

    /// Whose name this call's labels and votes go under.
    pub(crate) fn actor(&self) -> Result<Actor> {
        match self.is_owner() {
            true => Ok(Actor { name: self.engine.home.person()?, visitor: None }),
            false => self
                .visitor()?
                .ok_or_else(|| forbidden("you have not joined", "Join with the code that the host gives you.")),
        }
    }
}

pub(crate) fn forbidden(message: impl Into<String>, hint: &str) -> Error {
    Error::new(message, hint).with_code(Code::Forbidden)
}

pub(crate) fn random<const BYTES: usize>() -> Result<[u8; BYTES]> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes)
        .map_err(|error| Error::new(format!("the system gave no random numbers: {error}"), "Try again."))?;
    Ok(bytes)
}

pub(crate) fn new_secret() -> Result<String> {
    random::<24>().map(hex::encode)
}
