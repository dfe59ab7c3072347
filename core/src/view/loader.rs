//! Loading visuals on another thread, so that a front-end goes on drawing and answering.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    thread,
};

use crossbeam_channel::{Receiver, TryRecvError};

use super::Visuals;
use crate::scene::Stage;

/// Turns stages into [`Visuals`]: first [unlit](Visuals::unlit) ones if the level has them, then the lit ones.
#[derive(Default)]
pub struct Loader {
    stage: Option<Stage>,
    /// The visuals of the newest stage, and whether more are to come.
    arriving: Option<Receiver<(Visuals, bool)>>,
    share_done: Arc<AtomicU32>,
    /// Lets one bake of light run at a time, so that quick saves do not pile them up.
    turn: Arc<Mutex<()>>,
}

impl Loader {
    /// Starts on a stage, and forgets any other. Returns whether the last stage had the same name, so that its
    /// visuals can be shown meanwhile.
    pub fn start(&mut self, stage: &Stage) -> bool {
        let (send, arriving) = crossbeam_channel::unbounded();
        (self.arriving, self.share_done) = (Some(arriving), Arc::default());
        let (own, share_done, turn) = (stage.clone(), Arc::clone(&self.share_done), self.turn.clone());
        thread::spawn(move || {
            let progress = |done, total| share_done.store((done as f32 / total as f32).to_bits(), Relaxed);
            let Some(unlit) = Visuals::unlit(&own, &progress) else {
                return drop(send.send((Visuals::load(&own, &progress), false)));
            };
            _ = send.send((unlit, true));
            let _turn = turn.lock();
            // The loader drops its `share_done` when it starts on another stage, which cancels this bake.
            if Arc::strong_count(&share_done) > 1 {
                _ = send.send((Visuals::load(&own, &|_, _| ()), false));
            }
        });
        self.stage.replace(stage.clone()).is_some_and(|last| last.name() == stage.name())
    }

    /// Visuals that have become ready, to show in place of any before them.
    pub fn poll(&mut self) -> Option<Visuals> {
        let received = self.arriving.as_ref()?.try_recv();
        assert!(!matches!(received, Err(TryRecvError::Disconnected)), "the thread that loads visuals has panicked");
        let (visuals, more) = received.ok()?;
        self.arriving.take_if(|_| !more);
        Some(visuals)
    }

    /// While it works: how many of the textures it has decoded, from 0 to 1.
    pub fn progress(&self) -> Option<f32> {
        self.arriving.as_ref().map(|_| f32::from_bits(self.share_done.load(Relaxed)))
    }
}
