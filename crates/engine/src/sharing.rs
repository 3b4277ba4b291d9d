//! Opening the study to browsers. The server is a door that its program hands to the engine.

use std::path::{Path, PathBuf};

use moot_core::digest;
use qrcode::{Color, QrCode};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::access::new_secret;
use crate::error::AtPath;
use crate::store::Key;
use crate::{Context, Engine, Error, Result, files};

pub const USUAL_PORT: u16 = 8641;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct SharingOptions {
    /// 0 takes any that is free.
    pub port: u16,
    /// Names by which others reach this machine, besides its own name and its addresses.
    pub names: Vec<String>,
    /// The lab's certificate and its key, as PEM files. Without them, Moot signs its own.
    pub certificate: Option<PathBuf>,
    pub key: Option<PathBuf>,
}

impl Default for SharingOptions {
    fn default() -> Self {
        Self { port: USUAL_PORT, names: vec![], certificate: None, key: None }
    }
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct Serving {
    pub study: PathBuf,
    /// False where it listens on loopback alone.
    pub lan: bool,
    /// The likeliest to work first.
    pub urls: Vec<String>,
    /// The SHA-256 of the certificate, as browsers show it.
    pub fingerprint: Option<String>,
    pub self_signed: bool,
}

pub trait Door: Send + Sync {
    /// Closes it first, if it is open.
    fn open(&self, study: &Path, lan: bool, options: &SharingOptions) -> Result<Serving>;
    fn close(&self);
    fn serving(&self) -> Option<Serving>;
}

#[derive(Debug, Serialize, TS)]
pub struct Sharing {
    /// Null while no server is running.
    pub serving: Option<Serving>,
    /// Those that the window last used.
    pub options: SharingOptions,
}

impl Engine {
    pub fn set_door(&self, door: impl Door + 'static) {
        _ = self.door.set(Box::new(door));
    }

    /// A private file of this user's, made the first time that it is asked for.
    pub fn kept(&self, name: &str, make: impl FnOnce() -> Result<String>) -> Result<String> {
        let path = self.home.folder("sharing")?.join(name);
        match files::read_optional(&path)? {
            kept if !kept.is_empty() => Ok(kept),
            _ => make().and_then(|made| files::replace_text(&path, &made).map(|()| made)),
        }
    }

    /// What the owner's browser shows. It outlives the server, so that the browser gets back in after a restart.
    pub fn host_token(&self, study: &Path) -> Result<String> {
        let study = std::fs::canonicalize(study).at_path(study)?;
        self.kept(&format!("{}.token", digest::of(&study.to_string_lossy())), new_secret)
    }
}

fn door<'a>(context: &'a Context) -> Result<&'a dyn Door> {
    let door = context.engine.door.get().map(Box::as_ref);
    door.ok_or_else(|| Error::new("this program serves no browsers", "Use the window, or `moot serve`."))
}

pub fn serve(context: &Context, lan: bool, options: &SharingOptions) -> Result<Serving> {
    let (dir, privacy) = (context.open_study()?.dir, context.engine.home.privacy()?);
    if lan && privacy.local_only {
        let setting = privacy.setting();
        return Err(Error::new(
            "sharing shows texts on other machines, and Moot is set to local only",
            format!("Change the setting: {setting}."),
        ));
    }
    let expanded = |path: &Option<PathBuf>| path.as_deref().map(files::expand);
    let options =
        SharingOptions { certificate: expanded(&options.certificate), key: expanded(&options.key), ..options.clone() };
    door(context)?.open(&dunce::canonicalize(&dir).at_path(&dir)?, lan, &options)
}

pub fn status(context: &Context, (): ()) -> Result<Sharing> {
    let options = context.engine.home.preferences()?.sharing.unwrap_or_default();
    Ok(Sharing { serving: context.engine.door.get().and_then(|door| door.serving()), options })
}

/// Shares the study on the local network, or with null stops.
pub fn share(context: &Context, options: Option<SharingOptions>) -> Result<Sharing> {
    match options {
        Some(options) => {
            serve(context, true, &options)?;
            let changed = Some(options).filter(|options| *options != SharingOptions::default());
            context.engine.home.change(|preferences| preferences.sharing = changed)?;
        }
        None => door(context)?.close(),
    }
    status(context, ())
}

#[derive(Debug, Serialize, TS)]
pub struct Invitation {
    /// Where to type the code.
    pub address: String,
    /// With the code in it, after `#join=`.
    pub link: String,
    /// The link as a QR code: rows of `#` for dark and `.` for light, with no margin.
    pub qr: Vec<String>,
    pub fingerprint: Option<String>,
}

/// Null while no server is running.
pub fn invitation(context: &Context, room: Key) -> Result<Option<Invitation>> {
    let actor = context.actor()?;
    let code = context.hall()?.rooms()?.entered(room, &actor)?.setup.code.clone();
    let Some(Serving { mut urls, fingerprint, .. }) = status(context, ())?.serving else { return Ok(None) };
    let address = urls.swap_remove(0);
    let link = format!("{address}/#join={code}");
    let qr = QrCode::new(&link)
        .map_err(|error| Error::new(format!("the link fits no QR code: {error}"), "Use a shorter name."))?;
    let row = |colours: &[Color]| colours.iter().map(|colour| colour.select('#', '.')).collect();
    Ok(Some(Invitation { qr: qr.to_colors().chunks(qr.width()).map(row).collect(), address, link, fingerprint }))
}
