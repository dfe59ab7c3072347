//! Loading a level's visuals on another thread, so that the window can show progress and still answer.

use std::{
    sync::{Arc, Mutex},
    thread::{self, JoinHandle},
};

use gardariki_core::{scene::Stage, view::Visuals};

pub struct Loading {
    worker: JoinHandle<Visuals>,
    share_done: Arc<Mutex<f32>>,
}

impl Loading {
    pub fn start(stage: Stage) -> Self {
        stage.warnings().for_each(|warning| crate::tell("warning", warning));
        let share_done = Arc::new(Mutex::new(0.0));
        let shared = Arc::clone(&share_done);
        let progress = move |done, total| drop(shared.lock().map(|mut share| *share = done as f32 / total as f32));
        Self { worker: thread::spawn(move || Visuals::load(&stage, &progress)), share_done }
    }

    /// From 0 to 1.
    pub fn share_done(&self) -> f32 {
        self.share_done.lock().map_or(0.0, |share| *share)
    }

    pub fn is_finished(&self) -> bool {
        self.worker.is_finished()
    }

    /// Waits for the visuals.
    pub fn finish(self) -> Visuals {
        self.worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

/// Tells what the visuals have found missing since the last call.
pub fn report_warnings(visuals: &mut Visuals) {
    visuals.take_warnings().iter().for_each(|warning| crate::tell("warning", warning));
}
