//! Scene files, and finding and opening whatever a user names as a level.

mod check;
mod editor_map;
mod fetched;
mod fixtures;
mod map_fixtures;
mod minds;
mod models;
mod props;
#[cfg(all(feature = "files", feature = "threads"))]
mod reload;
mod room;
mod rules;
mod schema;
mod shape_files;
#[cfg(feature = "files")]
mod source;
mod stage;
#[cfg(test)]
mod tests;

pub(crate) use check::place as check_place;
#[doc(hidden)]
pub use fetched::Fetched;
pub(crate) use fixtures::{Fixture, Fixtures};
pub use fixtures::{Look, Volume};
pub(crate) use models::is_gltf;
pub use props::{Prefab, Prop};
#[cfg(all(feature = "files", feature = "threads"))]
pub use reload::Reloader;
pub use rules::Rules;
pub use schema::{Scene, SceneCamera, SceneCharacter, SceneMover, SceneTrigger, Sign, Starts};
#[cfg(feature = "files")]
pub use source::{Source, Up};
pub(crate) use stage::{SolidHashes, file_name};
pub use stage::{Stage, StageError};
