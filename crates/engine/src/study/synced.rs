//! Recognises folders that a sync client copies to other machines.

use std::env;
use std::path::Path;

/// The folders of sync clients, in lower case. An account's name may follow, as in "OneDrive - University".
const FOLDERS: [&str; 11] = [
    "dropbox",
    "onedrive",
    "google drive",
    "googledrive",
    "my drive",
    "shared drives",
    "icloud drive",
    "iclouddrive",
    "nextcloud",
    "owncloud",
    "box sync",
];
/// What clients keep at the top of a synced folder. A home folder's `.dropbox` is a folder of settings, and no marker.
const MARKERS: [&str; 4] = [".stfolder", ".dropbox.cache", ".nextcloudsync.log", ".owncloudsync.log"];
const ONEDRIVE_VARIABLES: [&str; 3] = ["OneDrive", "OneDriveCommercial", "OneDriveConsumer"];

pub(crate) fn is_synced(dir: &Path) -> bool {
    let onedrive: Vec<_> =
        ONEDRIVE_VARIABLES.iter().filter_map(|name| dunce::canonicalize(env::var_os(name)?).ok()).collect();
    let is_top = |folder: &Path| {
        has_synced_name(folder)
            || onedrive.iter().any(|top| top == folder)
            || folder.join(".dropbox").is_file()
            || MARKERS.iter().any(|marker| folder.join(marker).exists())
            || is_synced_by_icloud(folder)
    };
    // Some clients follow a link that leads out of their folder, so the path counts both as given and as resolved.
    [std::path::absolute(dir), dunce::canonicalize(dir)].iter().flatten().any(|path| path.ancestors().any(is_top))
}

fn has_synced_name(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_account = |rest: &str| rest.is_empty() || rest.starts_with(" - ") || rest.starts_with(" (");
    FOLDERS.iter().any(|known| name.strip_prefix(known).is_some_and(is_account))
        || name.ends_with(" dropbox")
        || ["Box", "Library/CloudStorage", "Library/Mobile Documents"].iter().any(|known| folder.ends_with(known))
}

/// When iCloud syncs Desktop and Documents, they stay where they are, and its own folder links to them.
fn is_synced_by_icloud(folder: &Path) -> bool {
    let (Some(home), Some(name)) = (folder.parent(), folder.file_name()) else { return false };
    (name == "Desktop" || name == "Documents")
        && home.join("Library/Mobile Documents/com~apple~CloudDocs").join(name).is_symlink()
}

#[test]
fn folders_are_known_by_their_names() {
    let synced = "Dropbox|Dropbox (Lab)|Lab Dropbox|OneDrive - Org|Google Drive|My Drive|iCloudDrive|Nextcloud|ownCloud|\
                  Box|Library/CloudStorage/Any|Library/Mobile Documents/com~apple~CloudDocs";
    for (names, expected) in [(synced, true), ("Documents|Sandbox|Box plots|dropbox-survey|CloudStorage", false)] {
        for name in names.split('|') {
            assert_eq!(is_synced(&Path::new("/nobody").join(name).join("study")), expected, "{name}");
        }
    }
}
