//! Sharing independent work between threads.

/// How many entities a thread takes at a time: enough to hide the lock and its waking, few enough to finish together.
#[derive(Clone, Copy)]
pub(super) enum Batch {
    /// For work that sweeps.
    Small = 128,
    /// For a little arithmetic on each entity.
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

    /// Sets each output to what `work` makes of the input beside it.
    pub fn map<T: Sync, U: Send>(&self, inputs: &[T], outputs: &mut [U], work: impl Fn(&T) -> U + Sync) {
        let run = |(inputs, outputs): (&[T], &mut [U])| {
            inputs.iter().zip(outputs).for_each(|(input, output)| *output = work(input))
        };
        #[cfg(feature = "threads")]
        if let Some(pool) = self.pool.as_ref().filter(|_| inputs.len() > 2 * Batch::Small as usize) {
            let size = Batch::Small as usize;
            return share(pool, inputs.chunks(size).zip(outputs.chunks_mut(size)), run);
        }
        run((inputs, outputs));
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
            return share(pool, query.iter_batched(batch as u32), |batch| batch.for_each(&work));
        }
        query.iter().for_each(work);
    }
}

/// The calling thread takes batches too, so that it need not wait for another to wake.
#[cfg(feature = "threads")]
fn share<I: Iterator + Send>(pool: &rayon::ThreadPool, batches: I, work: impl Fn(I::Item) + Sync) {
    let batches = std::sync::Mutex::new(batches);
    let drain = || std::iter::from_fn(|| batches.lock().ok()?.next()).for_each(&work);
    pool.in_place_scope(|scope| {
        (1..pool.current_num_threads()).for_each(|_| scope.spawn(|_| drain()));
        drain();
    });
}
