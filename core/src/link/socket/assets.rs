//! The server's game files, as a viewer sees them.
//!
//! A viewer reads them as it would its own, and each read is a question to the server. So whatever drawing needs
//! travels, and nothing else does.

use serde::{Deserialize, Serialize};

use crate::formats::{
    FileError, GameFiles,
    game_files::{Store, canonical},
};

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Question {
    Has(String),
    Read(String),
    List(String),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Answer {
    No,
    Yes,
    Bytes(Vec<u8>),
    Unreadable(String),
    Paths(Vec<String>),
}

/// The kinds of file that drawing needs. A game folder also holds settings, passwords and keys, which stay there.
const EXTENSIONS: [&str; 8] = ["shader", "tga", "jpg", "jpeg", "png", "bmp", "md3", "skin"];
/// The only folders that can be listed.
const LISTED: [&str; 2] = ["scripts", "models"];

fn is_asset(path: &str) -> bool {
    canonical(path).is_some_and(|path| {
        let known = path.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension));
        let hidden = path.split('/').any(|part| part.starts_with('.'));
        !hidden && (known || path.starts_with("models/") && path.ends_with("/animation.cfg"))
    })
}

pub(super) fn answer(files: &GameFiles, question: &Question) -> Answer {
    match question {
        Question::Has(path) if is_asset(path) && files.contains(path) => Answer::Yes,
        Question::Read(path) if is_asset(path) => match files.read(path) {
            Ok(bytes) => Answer::Bytes(bytes),
            Err(FileError::Unreadable { cause, .. }) => Answer::Unreadable(cause),
            Err(_) => Answer::No,
        },
        Question::List(folder) if folder.split('/').next().is_some_and(|top| LISTED.contains(&top)) => {
            let paths = EXTENSIONS.iter().flat_map(|extension| files.list(folder, extension));
            Answer::Paths(paths.filter(|path| is_asset(path)).collect())
        }
        _ => Answer::No,
    }
}

/// Holds the function that asks the server.
pub(super) struct Remote<Ask>(pub Ask);

impl<Ask: Fn(Question) -> Answer + Send + Sync> Store for Remote<Ask> {
    fn has(&self, path: &str) -> bool {
        self.0(Question::Has(path.to_owned())) == Answer::Yes
    }

    fn read(&self, path: &str) -> Option<Result<Vec<u8>, FileError>> {
        match self.0(Question::Read(path.to_owned())) {
            Answer::Bytes(bytes) => Some(Ok(bytes)),
            Answer::Unreadable(cause) => Some(Err(FileError::Unreadable { path: path.to_owned(), cause })),
            _ => None,
        }
    }

    fn list(&self, folder: &str) -> Vec<String> {
        match self.0(Question::List(folder.to_owned())) {
            Answer::Paths(paths) => paths,
            _ => Vec::new(),
        }
    }
}
