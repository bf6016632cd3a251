//! Timing, and the lines that show figures beside their targets.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Bench {
    met: usize,
    missed: Vec<String>,
}

/// The median of `runs` calls, after one that warms up.
pub fn median(runs: usize, mut work: impl FnMut()) -> Duration {
    work();
    let mut times: Vec<_> = (0..runs)
        .map(|_| {
            let started = Instant::now();
            work();
            started.elapsed()
        })
        .collect();
    times.sort();
    times[runs / 2]
}

/// The median time of a whole command, whose output is thrown away.
pub fn median_of_command(runs: usize, mut command: Command) -> Duration {
    command.stdout(Stdio::null()).stderr(Stdio::null());
    median(runs, || {
        assert!(command.status().unwrap().success(), "{command:?} failed")
    })
}

/// A command's peak resident memory in MiB, as GNU time reports it.
pub fn peak_mib(command: &Command) -> f64 {
    let mut timed = Command::new("/usr/bin/time");
    timed
        .args(["-f", "\n%M"])
        .arg(command.get_program())
        .args(command.get_args())
        .env_clear()
        .stdout(Stdio::null());
    timed.envs(
        command
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    let stderr = timed.output().expect("GNU time is installed").stderr;
    String::from_utf8_lossy(&stderr)
        .lines()
        .last()
        .unwrap()
        .parse::<f64>()
        .unwrap()
        / 1024.0
}

impl Bench {
    /// A figure that has no target.
    pub fn show(&self, job: &str, time: Duration) {
        println!("{job:<58}{time:>10.2?}");
    }

    /// We should be at least `target` times faster than `rival`.
    pub fn faster(&mut self, job: &str, ours: Duration, rival: (&str, Duration), target: f64) {
        let ((name, theirs), ratio) = (rival, rival.1.div_duration_f64(ours));
        self.judge(
            job,
            format!("{ours:>10.2?}  {name} {theirs:.2?}: {ratio:.1}x faster, target {target}x"),
            ratio >= target,
        );
    }

    /// We should take at most `target` times as long as `floor`.
    pub fn within(&mut self, job: &str, ours: Duration, floor: (&str, Duration), target: f64) {
        let ((name, theirs), ratio) = (floor, ours.div_duration_f64(floor.1));
        self.judge(
            job,
            format!("{ours:>10.2?}  {name} {theirs:.2?}: {ratio:.2}x as long, target {target}x"),
            ratio <= target,
        );
    }

    /// Any other figure that has an upper limit.
    pub fn at_most(&mut self, job: &str, value: f64, limit: f64, unit: &str) {
        self.judge(
            job,
            format!("{value:>10.1} {unit}, target {limit}"),
            value <= limit,
        );
    }

    fn judge(&mut self, job: &str, figures: String, met: bool) {
        println!("{job:<58}{figures}{}", if met { "" } else { "  MISSED" });
        if met {
            self.met += 1
        } else {
            self.missed.push(job.into())
        }
    }

    pub fn summarize(&self) {
        println!("\n{} targets met, {} missed", self.met, self.missed.len());
        self.missed
            .iter()
            .for_each(|job| println!("  missed: {job}"));
    }
}
