//! The table of every live object. A handle is a key to it, so a stale or made-up one finds nothing.

use std::{
    any::Any,
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError},
};

use crate::status::{Failure, GkStatus, Outcome, guarded};

struct Table {
    last_key: u64,
    /// Each is a `Mutex` of some [`Handle::Object`].
    objects: BTreeMap<u64, Arc<dyn Any + Send + Sync>>,
}

static TABLE: Mutex<Table> = Mutex::new(Table { last_key: 0, objects: BTreeMap::new() });

fn table() -> MutexGuard<'static, Table> {
    TABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) trait Handle: Copy {
    type Object: Send + 'static;
    const NAME: &str;

    fn from_key(key: u64) -> Self;
    fn key(self) -> u64;

    /// Ends each call on the object, so that a failure which it has put by is that call's and no later one's.
    fn finish(_: &Self::Object) -> Outcome {
        Ok(())
    }

    fn holding(object: Self::Object) -> Self {
        Self::sharing(Arc::new(Mutex::new(object)))
    }

    fn sharing(object: Arc<Mutex<Self::Object>>) -> Self {
        let mut table = table();
        table.last_key += 1;
        let key = table.last_key;
        table.objects.insert(key, object);
        Self::from_key(key)
    }

    fn find(self) -> Outcome<Arc<Mutex<Self::Object>>> {
        let found = table().objects.get(&self.key()).cloned().and_then(|object| object.downcast().ok());
        found.ok_or_else(|| match self.key() {
            0 => Failure(GkStatus::GkNull, format!("the {} is null", Self::NAME)),
            _ => Failure(GkStatus::GkStaleHandle, format!("the {} has been destroyed, or never was one", Self::NAME)),
        })
    }

    /// The table is not locked meanwhile, so `work` may call back into C, and C into us.
    fn with<T>(self, work: impl FnOnce(&mut Self::Object) -> Outcome<T>) -> Outcome<T> {
        let object = self.find()?;
        let mut object = object.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Failure(GkStatus::GkBusy, format!("the {} is in use", Self::NAME)),
            TryLockError::Poisoned(_) => {
                Failure(GkStatus::GkInternalError, format!("an earlier call has broken the {}", Self::NAME))
            }
        })?;
        let outcome = work(&mut object);
        Self::finish(&object).and(outcome)
    }

    /// The same for work that cannot fail.
    fn change<T>(self, work: impl FnOnce(&mut Self::Object) -> T) -> Outcome<T> {
        self.with(|object| Ok(work(object)))
    }

    /// The whole body of an exported function that works on the object.
    fn call(self, work: impl FnOnce(&mut Self::Object) -> Outcome) -> GkStatus {
        guarded(|| self.with(work))
    }

    /// An object that is in use is freed when that call returns.
    fn destroy(self) -> Outcome {
        let _freed_after_the_table_is_unlocked = self.find()?;
        let mut table = table();
        table.objects.remove(&self.key());
        if table.objects.is_empty() {
            // An emptied map keeps a node, which leak checkers would report.
            table.objects = BTreeMap::new();
        }
        Ok(())
    }
}

macro_rules! handle {
    ($handle:ty, $object:ty, $name:literal $(, $finish:path)?) => {
        impl $crate::handles::Handle for $handle {
            type Object = $object;
            const NAME: &str = $name;

            fn from_key(key: u64) -> Self {
                Self { key }
            }

            fn key(self) -> u64 {
                self.key
            }

            $(fn finish(object: &$object) -> $crate::status::Outcome {
                $finish(object)
            })?
        }
    };
}

pub(crate) use handle;
