//! How many frames and bytes are sent, and how long a frame takes to make.

use std::{
    fs::File,
    io::Write,
    path::Path,
    time::{Duration, Instant},
};

use anyhow::Context;
use gardariki_core::formats::Output;

use crate::terminal::Terminal;

const PERIOD: Duration = Duration::from_secs(1);
const LOG: Output = Output::new("frame log", |start| {
    start.starts_with(b"{") && String::from_utf8_lossy(start).contains("\"cpu_seconds\":")
});

pub struct Meter {
    started: Instant,
    since: Instant,
    /// Frames sent, their bytes, and the time that they took to make.
    totals: (u32, usize, Duration),
    facts: Vec<(String, String)>,
    log: Option<File>,
}

impl Meter {
    pub fn new(log: Option<&Path>) -> anyhow::Result<Self> {
        log.map(|path| LOG.check(path)).transpose()?;
        let create = |path: &Path| File::create(path).with_context(|| format!("cannot write {}", path.display()));
        let (now, log) = (Instant::now(), log.map(create).transpose()?);
        Ok(Self { started: now, since: now, totals: Default::default(), facts: Vec::new(), log })
    }

    pub fn frame(&mut self, bytes: usize, making: Duration, terminal: &Terminal) -> anyhow::Result<()> {
        self.totals = (self.totals.0 + 1, self.totals.1 + bytes, self.totals.2 + making);
        let Some(log) = &mut self.log else { return Ok(()) };
        let line = serde_json::json!({
            "time": self.started.elapsed().as_secs_f64(),
            "cpu_seconds": making.as_secs_f64(),
            "bytes": bytes,
            "coarseness": terminal.encoder.coarseness(),
            "link_bytes_per_second": terminal.pacer.rate().round(),
        });
        log.write_all(format!("{line}\n").as_bytes()).context("cannot write the frame log")
    }

    /// Renews the figures once a second. Call it only when a frame is due anyway, or new figures would cause frames.
    pub fn refresh(&mut self, terminal: &Terminal) {
        let seconds = self.since.elapsed().as_secs_f64();
        if seconds < PERIOD.as_secs_f64() && !self.facts.is_empty() {
            return;
        }
        let ((frames, bytes, making), seconds) = (std::mem::take(&mut self.totals), seconds.max(1.0));
        let round_trip =
            terminal.pacer.round_trip().map_or("no replies".into(), |time| format!("{} ms", time.as_millis()));
        let making = making.as_secs_f64() * 1e3 / f64::from(frames.max(1));
        self.since = Instant::now();
        self.facts = vec![
            ("frames".into(), format!("{:.0} a second, {making:.1} ms each", f64::from(frames) / seconds)),
            ("sent".into(), format!("{:.0} bytes a second", bytes as f64 / seconds)),
            ("link".into(), format!("{:.0} kbit/s, {round_trip}", terminal.pacer.rate() * 8e-3)),
        ];
    }

    pub fn facts(&self) -> &[(String, String)] {
        &self.facts
    }
}
