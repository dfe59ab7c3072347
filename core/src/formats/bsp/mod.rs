//! Quake III maps (IBSP 46 and 47), checked once so that nothing later needs to.

mod authored;
#[cfg(test)]
pub(crate) mod builder;
mod check;
mod data;
mod error;
mod lumps;
mod records;
#[cfg(test)]
mod tests;

pub(crate) use authored::Authored;
pub(crate) use data::*;
pub use error::BspError;

impl Bsp {
    /// Reads and checks a map.
    pub fn parse(bytes: &[u8]) -> Result<Self, BspError> {
        let map = records::read(&lumps::Lumps::find(bytes)?)?;
        map.check().map(|()| map)
    }
}
