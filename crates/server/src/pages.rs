//! The UI's files, the very ones that the window shows.

use include_dir::{Dir, include_dir};

static UI: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../ui/dist");

pub struct Page {
    pub content: &'static [u8],
    pub kind: String,
    /// Whether its name holds a hash of its content.
    pub lasting: bool,
}

pub fn find(path: &str) -> Option<Page> {
    let name = Some(path.trim_start_matches('/')).filter(|name| !name.is_empty()).unwrap_or("index.html");
    let kind = mime_guess::from_path(name).first_or_octet_stream().to_string();
    Some(Page { content: UI.get_file(name)?.contents(), kind, lasting: name.starts_with("assets/") })
}
