//! Sharing independent work between threads.

/// With no pool, work is done on the calling thread.
#[derive(Default)]
pub(super) struct Workers {
    #[cfg(feature = "threads")]
    pool: Option<rayon::ThreadPool>,
}

impl Workers {
    /// If the system gives no more threads, there is one.
    #[cfg(feature = "threads")]
    pub fn new(threads: usize) -> Self {
        let pool = (threads != 1).then(|| rayon::ThreadPoolBuilder::new().num_threads(threads.min(256)).build().ok());
        Self { pool: pool.flatten().filter(|pool| pool.current_num_threads() > 1) }
    }

    /// Runs `work` on each entity that the query matches, in no set order.
    pub fn for_each<Q: hecs::Query>(&self, world: &hecs::World, work: impl Fn(Q::Item<'_>) + Sync)
    where
        for<'a> Q::Item<'a>: Send,
    {
        let mut query = world.query::<Q>();
        #[cfg(feature = "threads")]
        if let Some(pool) = &self.pool {
            /// Entities that a thread takes at a time: enough to hide the lock, few enough to finish together.
            const BATCH: u32 = 128;
            if query.iter().len() > 2 * BATCH as usize {
                let batches = std::sync::Mutex::new(query.iter_batched(BATCH));
                let next = || batches.lock().ok().and_then(|mut batches| batches.next());
                let drain = || std::iter::from_fn(next).flatten().for_each(&work);
                return pool.in_place_scope(|scope| {
                    (1..pool.current_num_threads()).for_each(|_| scope.spawn(|_| drain()));
                    drain();
                });
            }
        }
        query.iter().for_each(work);
    }
}
