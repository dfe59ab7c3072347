//! When the next frame may leave, and how large it may be.
//!
//! A write that returns proves little, since SSH and TCP will hold seconds of output. So each frame ends with a
//! cursor query, and the time between the answers measures the narrowest part of the way, the terminal included.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

/// Bytes a second assumed before the first measurement: a slow link must not be flooded by the first frames.
const FIRST_RATE: f64 = 64_000.0;
/// Bytes a second allowed to a terminal that never answers.
const BLIND_RATE: f64 = if cfg!(unix) { 250_000.0 } else { 4_000_000.0 };
const LOWEST_RATE: f64 = 2_400.0;
const HIGHEST_RATE: f64 = 100_000_000.0;
/// The share of the measured rate that is used. The rest keeps queues empty.
const LOAD: f64 = 0.88;
/// Seconds of the link that one frame may take: the first if that gives a fair picture, the second at most.
const FRAME_SECONDS: (f64, f64) = (0.048, 0.125);
/// Bytes that give a fair picture.
const FAIR_FRAME: f64 = 5_000.0;
/// How long the first answer is waited for.
const GREETING: Duration = Duration::from_millis(400);
/// An answer this much overdue holds back further frames.
const OVERDUE: Duration = Duration::from_millis(150);
/// After this long without any answer, those awaited are taken as lost.
const LOST: Duration = Duration::from_secs(4);

struct Sent {
    at: Instant,
    bytes: usize,
}

pub struct Pacer {
    frame_interval: Duration,
    /// The user's limit, in bytes a second.
    cap: f64,
    /// Measured, in bytes a second.
    rate: f64,
    /// Fading sums of bytes and of the seconds that they took.
    served: (f64, f64),
    /// Without queueing. `None` until the terminal has answered.
    round_trip: Option<Duration>,
    round_trip_checked: Instant,
    /// The highest rate since then, up to one that is ample.
    best_rate: f64,
    unanswered: VecDeque<Sent>,
    last_answer: Instant,
    free_at: Instant,
}

impl Pacer {
    pub fn new(frames_per_second: u32, bytes_per_second: Option<f64>, now: Instant) -> Self {
        Self {
            frame_interval: Duration::from_secs(1) / frames_per_second.max(1),
            cap: bytes_per_second.unwrap_or(HIGHEST_RATE),
            rate: FIRST_RATE,
            served: (0.0, 0.0),
            round_trip: None,
            round_trip_checked: now,
            best_rate: 0.0,
            unanswered: VecDeque::new(),
            last_answer: now,
            free_at: now,
        }
    }

    /// Bytes a second that may be sent.
    pub fn rate(&self) -> f64 {
        if self.round_trip.is_some() { self.rate * LOAD } else { BLIND_RATE }.min(self.cap)
    }

    pub fn round_trip(&self) -> Option<Duration> {
        self.round_trip
    }

    /// How many queries wait for their answer.
    pub fn unanswered(&self) -> usize {
        self.unanswered.len()
    }

    /// The most bytes that the next frame should have.
    pub fn budget(&self) -> usize {
        let seconds = (FAIR_FRAME / self.rate()).clamp(FRAME_SECONDS.0, FRAME_SECONDS.1);
        (self.rate() * seconds.max(self.frame_interval.as_secs_f64().min(FRAME_SECONDS.1))) as usize
    }

    /// The earliest time for the next frame, unless an answer comes first.
    pub fn ready_at(&self, now: Instant) -> Instant {
        let Some(oldest) = self.unanswered.front() else { return self.free_at };
        let Some(round_trip) = self.round_trip else { return self.free_at.max(oldest.at + GREETING) };
        let due = oldest.at + round_trip + Duration::from_secs_f64(oldest.bytes as f64 / self.rate);
        let waiting: usize = self.unanswered.iter().map(|sent| sent.bytes).sum();
        let full = waiting as f64 > self.rate * round_trip.as_secs_f64() + 1.5 * self.budget() as f64;
        if oldest.bytes == 0 || full || now > due + OVERDUE || self.wants_probe(now) {
            due.max(self.last_answer) + LOST
        } else {
            self.free_at
        }
    }

    /// Whether to send a bare query in place of the next frame. A round trip that has grown looks just like a link
    /// that has narrowed, and only an empty link tells them apart.
    pub fn wants_probe(&self, now: Instant) -> bool {
        self.round_trip.is_some() && self.rate < self.best_rate / 2.0 && now > self.round_trip_checked + LOST
    }

    /// Notes a write that ended in a query: a frame of `bytes`, or a probe of none.
    pub fn sent(&mut self, bytes: usize, now: Instant) {
        if self.round_trip.is_some()
            && self.unanswered.front().is_some_and(|oldest| now >= oldest.at.max(self.last_answer) + LOST)
        {
            self.unanswered.clear();
        }
        if self.unanswered.len() < 1024 {
            self.unanswered.push_back(Sent { at: now, bytes });
        }
        if bytes == 0 {
            (self.round_trip_checked, self.best_rate) = (now, self.rate);
        } else {
            // Counting from the time it was due keeps the rate up although each frame takes a while to draw.
            let start = self.free_at.max(now.checked_sub(self.frame_interval / 4).unwrap_or(now));
            self.free_at = start + self.frame_interval.max(Duration::from_secs_f64(bytes as f64 / self.rate()));
        }
    }

    /// Notes the answer to the oldest query.
    pub fn answered(&mut self, now: Instant) {
        let Some(sent) = self.unanswered.pop_front() else { return };
        let took = now.saturating_duration_since(sent.at);
        let round_trip = self.round_trip.filter(|_| sent.bytes > 0).map_or(took, |known| known.min(took));
        self.round_trip = Some(round_trip);
        let started = self.last_answer.max(sent.at + round_trip);
        self.last_answer = now;
        // The time of a small frame is mostly noise.
        if sent.bytes > self.budget() / 4 {
            let seconds = now.saturating_duration_since(started).as_secs_f64();
            self.served = (self.served.0 * 0.75 + sent.bytes as f64, self.served.1 * 0.75 + seconds);
            let measured = self.served.0 / self.served.1.max(1e-6);
            self.rate = measured.min(self.rate * 2.0).clamp(LOWEST_RATE, HIGHEST_RATE);
            self.best_rate = self.best_rate.max(self.rate.min(BLIND_RATE));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays 20 s of frames as large as allowed through a link whose bytes a second and round trip depend on the
    /// time. Gives the last five seconds' frames a second, bytes a second and longest wait for an answer.
    fn play(link: impl Fn(f64) -> (f64, f64)) -> (f64, f64, f64) {
        let start = Instant::now();
        let mut pacer = Pacer::new(60, None, start);
        pacer.sent(0, start);
        let (mut answers, mut busy_until) = (VecDeque::from([link(0.0).1]), 0.0_f64);
        let (mut frames, mut bytes, mut longest) = (0.0, 0.0, 0.0_f64);
        for time in (0..20_000).map(|milliseconds| f64::from(milliseconds) / 1e3) {
            let now = start + Duration::from_secs_f64(time);
            while answers.pop_front_if(|at| *at <= time).is_some() {
                pacer.answered(now);
            }
            if pacer.ready_at(now) <= now {
                let size = if pacer.wants_probe(now) { 0 } else { pacer.budget().min(60_000) };
                let (rate, round_trip) = link(time);
                pacer.sent(size, now);
                busy_until = busy_until.max(time) + size as f64 / rate;
                answers.push_back(busy_until + round_trip);
                if time >= 15.0 {
                    (frames, bytes) = (frames + 0.2, bytes + size as f64 / 5.0);
                    longest = longest.max(busy_until + round_trip - time);
                }
            }
        }
        (frames, bytes, longest)
    }

    #[test]
    fn a_slow_link_is_filled_without_a_queue() {
        let (frames, bytes, longest) = play(|_| (125_000.0, 0.08));
        assert!(frames > 18.0 && bytes > 105_000.0 && longest < 0.15, "{frames} {bytes} {longest}");
    }

    #[test]
    fn a_fast_link_gets_every_frame_whole_however_far_away() {
        for round_trip in [0.001, 0.3] {
            let (frames, bytes, _) = play(|_| (20e6, round_trip));
            assert!(frames > 58.0 && bytes > 58.0 * 60_000.0, "{frames} {bytes} at {round_trip}");
        }
    }

    #[test]
    fn it_follows_a_link_that_narrows_or_lengthens() {
        let (_, bytes, longest) = play(|time| (if time < 5.0 { 1e6 } else { 32_000.0 }, 0.08));
        assert!(bytes > 25_000.0 && longest < 0.25, "{bytes} {longest}");
        let (_, bytes, longest) = play(|time| (125_000.0, if time < 5.0 { 0.02 } else { 0.3 }));
        assert!(bytes > 90_000.0 && longest < 0.45, "{bytes} {longest}");
    }

    #[test]
    fn a_terminal_that_never_answers_gets_a_fixed_budget() {
        let (frames, bytes, _) = play(|_| (1e6, 1e3));
        assert!(frames > 15.0 && bytes <= BLIND_RATE * 1.02, "{frames} {bytes}");
    }

    #[test]
    fn a_stalled_link_is_not_fed() {
        let (frames, ..) = play(|time| (125_000.0, if time < 5.0 { 0.08 } else { 1e3 }));
        assert!(frames < 2.0, "{frames}");
    }
}
