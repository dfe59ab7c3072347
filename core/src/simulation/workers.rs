//! Sharing independent work between threads.

/// How many entities a thread takes at a time: enough to hide the lock and its waking, few enough to finish together.
#[derive(Clone, Copy)]
pub(super) enum Batch {
    /// For work that sweeps.
    Small = 128,
    /// For a few sums each.
    Large = 1024,
}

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
    #[cfg_attr(not(feature = "threads"), expect(unused_variables))]
    pub fn for_each<Q: hecs::Query>(&self, world: &hecs::World, batch: Batch, work: impl Fn(Q::Item<'_>) + Sync)
    where
        for<'a> Q::Item<'a>: Send,
    {
        let mut query = world.query::<Q>();
        #[cfg(feature = "threads")]
        if let Some(pool) = self.pool.as_ref().filter(|_| query.iter().len() > 2 * batch as usize) {
            let batches = std::sync::Mutex::new(query.iter_batched(batch as u32));
            let next = || batches.lock().ok().and_then(|mut batches| batches.next());
            let drain = || std::iter::from_fn(next).flatten().for_each(&work);
            return pool.in_place_scope(|scope| {
                (1..pool.current_num_threads()).for_each(|_| scope.spawn(|_| drain()));
                drain();
            });
        }
        query.iter().for_each(work);
    }
}
