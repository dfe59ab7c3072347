//! The solids of a blueprint's world, which a scene can lend so that they are not kept twice.

use std::{fmt, ops::Deref, panic::RefUnwindSafe, sync::Arc};

use serde::{Deserialize, Serialize, Serializer};

use super::Solid;

/// It is compared and stored as the plain list.
#[derive(Clone, Default, Deserialize)]
#[serde(from = "Vec<Solid>")]
pub struct SolidList(Option<Arc<dyn AsRef<[Solid]> + Send + Sync + RefUnwindSafe>>);

impl SolidList {
    pub fn of(owner: impl AsRef<[Solid]> + Send + Sync + RefUnwindSafe + 'static) -> Self {
        Self(Some(Arc::new(owner)))
    }
}

impl From<Vec<Solid>> for SolidList {
    fn from(solids: Vec<Solid>) -> Self {
        Self::of(solids)
    }
}

impl FromIterator<Solid> for SolidList {
    fn from_iter<I: IntoIterator<Item = Solid>>(solids: I) -> Self {
        Vec::from_iter(solids).into()
    }
}

impl Deref for SolidList {
    type Target = [Solid];

    fn deref(&self) -> &[Solid] {
        self.0.as_deref().map_or(&[], AsRef::as_ref)
    }
}

impl PartialEq for SolidList {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl fmt::Debug for SolidList {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        (**self).fmt(formatter)
    }
}

impl Serialize for SolidList {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(output)
    }
}
