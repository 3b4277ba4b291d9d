//! Shares a study with browsers.

use std::path::{Path, PathBuf};

use moot_base::{AtPath, Error, Home, Result, files, home::SharingOptions};
use moot_core::digest;
use moot_core::keys::RoomKey;
use moot_models::servers::privacy::Privacy;
use qrcode::{Color, QrCode};
use serde::Serialize;
use ts_rs::TS;

use super::web_server::{ServingInfo, WebServer};
use super::{access::new_secret, context::PeopleContext};

#[derive(Debug, Serialize, TS)]
pub struct SharingStatus {
    /// Null while no server is running.
    pub serving: Option<ServingInfo>,
    /// The options that the window last used.
    pub options: SharingOptions,
}

/// Reads a private file of this user's, which is made the first time that it is asked for.
pub fn private_file(home: &Home, name: &str, make: impl FnOnce() -> Result<String>) -> Result<String> {
    let path = home.folder("sharing")?.join(name);
    match files::read_optional(&path)? {
        kept if !kept.is_empty() => Ok(kept),
        _ => make().and_then(|made| files::replace_text(&path, &made).map(|()| made)),
    }
}

/// Gives the secret of the owner's browser. It outlives the server, so that the browser gets back in after a restart.
pub fn host_token(home: &Home, study: &Path) -> Result<String> {
    let study = std::fs::canonicalize(study).at_path(study)?;
    private_file(home, &format!("{}.token", digest::of(&study.to_string_lossy())), new_secret)
}

fn web_server<'a>(context: &'a PeopleContext) -> Result<&'a dyn WebServer> {
    let hint = "Share the study from Moot's window or its terminal program.";
    context.web_server.ok_or_else(|| Error::new("this program serves no browsers", hint))
}

pub fn serve(context: &PeopleContext, lan: bool, options: &SharingOptions) -> Result<ServingInfo> {
    let (dir, privacy) = (context.open_study()?.dir, Privacy::of(context.home)?);
    if lan && privacy.local_only {
        return Err(privacy.refusal("sharing shows texts on other machines"));
    }
    let expanded = |path: &Option<PathBuf>| path.as_deref().map(files::expand);
    let options =
        SharingOptions { certificate: expanded(&options.certificate), key: expanded(&options.key), ..options.clone() };
    web_server(context)?.open(&dunce::canonicalize(&dir).at_path(&dir)?, lan, &options)
}

pub fn status(context: &PeopleContext, (): ()) -> Result<SharingStatus> {
    let options = context.home.preferences()?.sharing.unwrap_or_default();
    Ok(SharingStatus { serving: context.web_server.and_then(WebServer::serving), options })
}

/// Shares the study on the local network. Null options stop the sharing.
pub fn share(context: &PeopleContext, options: Option<SharingOptions>) -> Result<SharingStatus> {
    match options {
        Some(options) => {
            serve(context, true, &options)?;
            let changed = Some(options).filter(|options| *options != SharingOptions::default());
            context.home.change(|preferences| preferences.sharing = changed)?;
        }
        None => web_server(context)?.close(),
    }
    status(context, ())
}

#[derive(Debug, Serialize, TS)]
pub struct Invitation {
    /// The address at which the code can be typed.
    pub address: String,
    /// The address with the code in it, after `#join=`.
    pub link: String,
    /// The link as a QR code: rows of `#` for dark and `.` for light, with no margin.
    pub qr: Vec<String>,
    pub fingerprint: Option<String>,
}

/// Gives the invitation to a room, or null while no server is running.
pub fn invitation(context: &PeopleContext, room: RoomKey) -> Result<Option<Invitation>> {
    let actor = context.actor_in(room)?;
    let code = context.registry()?.rooms()?.entered(room, &actor)?.setup.code.clone();
    let Some(ServingInfo { mut urls, fingerprint, .. }) = status(context, ())?.serving else { return Ok(None) };
    let address = urls.swap_remove(0);
    let link = format!("{address}/#join={code}");
    let qr = QrCode::new(&link)
        .map_err(|error| Error::new(format!("the link fits no QR code: {error}"), "Use a shorter name."))?;
    let row = |colours: &[Color]| colours.iter().map(|colour| colour.select('#', '.')).collect();
    Ok(Some(Invitation { qr: qr.to_colors().chunks(qr.width()).map(row).collect(), address, link, fingerprint }))
}
