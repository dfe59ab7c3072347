//! The clock of the window's frames.

use std::time::{Duration, Instant};

/// Where nothing waits for the display, as on a virtual one or while minimised, this keeps a core from spinning.
const SHORTEST_FRAME: Duration = Duration::from_millis(3);
/// The rate shown is counted over this long, so that it can be read.
const COUNTING_TIME: Duration = Duration::from_millis(500);

pub struct Pace {
    frame_start: Instant,
    count_start: Instant,
    counted: u32,
    /// Frames a second.
    pub rate: f32,
}

impl Pace {
    pub fn new() -> Self {
        Self { frame_start: Instant::now(), count_start: Instant::now(), counted: 0, rate: 0.0 }
    }

    /// Starts a frame, and returns the seconds since the last one started.
    pub fn next(&mut self, unhurried: bool) -> f32 {
        if unhurried {
            std::thread::sleep(SHORTEST_FRAME.saturating_sub(self.frame_start.elapsed()));
        }
        let now = Instant::now();
        self.counted += 1;
        if now - self.count_start >= COUNTING_TIME {
            self.rate = self.counted as f32 / (now - self.count_start).as_secs_f32();
            (self.count_start, self.counted) = (now, 0);
        }
        (now - std::mem::replace(&mut self.frame_start, now)).as_secs_f32()
    }
}

/// The timing that `--frames` reports.
pub struct Stopwatch {
    launch: Instant,
    frames: usize,
    ends: Vec<Instant>,
}

impl Stopwatch {
    pub fn new(launch: Instant, frames: usize) -> Self {
        Self { launch, frames, ends: Vec::new() }
    }

    /// Notes that a frame of the level has been shown. After the last, returns the report.
    pub fn lap(&mut self) -> Option<String> {
        self.ends.push(Instant::now());
        if self.ends.len() < self.frames {
            return None;
        }
        let mut lengths: Vec<_> = self.ends.windows(2).map(|pair| pair[1] - pair[0]).collect();
        lengths.sort();
        let times = [self.ends[0] - self.launch, lengths[lengths.len() / 2], lengths[lengths.len() - 1]];
        let [first, median, longest] = times.map(|time| time.as_secs_f64());
        Some(format!(
            r#"{{"frames":{},"first_frame_seconds":{first},"median_frame_seconds":{median},"longest_frame_seconds":{longest}}}"#,
            self.frames
        ))
    }
}
