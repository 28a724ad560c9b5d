//! Prints each row as soon as it is measured.

use std::time::{Duration, Instant};

use anyhow::Result;

/// A limit that is a fraction of another tool's time.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub base_name: &'a str,
    pub base: Duration,
    /// For the median, and then for the 95th percentile if it has a limit.
    pub divisors: &'a [u32],
}

impl Target<'_> {
    pub const NONE: Target<'static> = Target { base_name: "", base: Duration::ZERO, divisors: &[] };
}

pub struct Table {
    pub is_right: bool,
}

pub fn time(time: Duration) -> String {
    match time.as_secs_f64() * 1000.0 {
        milliseconds @ ..10.0 => format!("{milliseconds:.1} ms"),
        milliseconds @ ..1000.0 => format!("{milliseconds:.0} ms"),
        milliseconds => format!("{:.2} s", milliseconds / 1000.0),
    }
}

/// The times of up to `most` samples, and of one at least, in rising order.
pub fn sample(most: usize, budget: Duration, take: impl FnMut(usize) -> Result<Duration>) -> Result<Vec<Duration>> {
    let start = Instant::now();
    let turns = (0..most).take_while(|&turn| turn == 0 || start.elapsed() < budget);
    let mut times = turns.map(take).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times)
}

pub fn percentile(sorted: &[Duration], percent: usize) -> Duration {
    sorted[(sorted.len() * percent).div_ceil(100) - 1]
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "yes" } else { "**no**" }
}

impl Table {
    pub fn new(title: &str) -> Table {
        println!("\n{title}\n\n| Row | Samples | Median | 95th percentile | Target | Met |");
        println!("| --- | --- | --- | --- | --- | --- |");
        Table { is_right: true }
    }

    pub fn times(&mut self, name: &str, target: Target, times: Result<Vec<Duration>>) {
        let times = match times {
            Ok(times) => times,
            Err(error) => {
                self.is_right = false;
                return println!("| {name} | | | | | **wrong**: {:.300} |", format!("{error:#}").replace('\n', " "));
            }
        };
        let figures = [50, 95].map(|percent| percentile(&times, percent));
        let limit = |&divisor: &u32| {
            let fraction = if divisor == 1 { String::new() } else { format!("/{divisor}") };
            format!("{}{fraction} = {}", target.base_name, time(target.base / divisor))
        };
        let limits = target.divisors.iter().map(limit).collect::<Vec<_>>().join(", ");
        let is_met = figures.iter().zip(target.divisors).all(|(&figure, &divisor)| figure <= target.base / divisor);
        let met = if limits.is_empty() { "" } else { verdict(is_met) };
        let high = if times.len() < 10 { String::new() } else { time(figures[1]) };
        println!("| {name} | {} | {} | {high} | {limits} | {met} |", times.len(), time(figures[0]));
    }

    /// The limit is a multiple of the text's size, and 30 MB more.
    pub fn memory(&mut self, name: &str, bytes: usize, factor: usize, text_size: usize) {
        let limit = factor * text_size + 30_000_000;
        let [used, allowed] = [bytes, limit].map(|bytes| bytes / 1_000_000);
        println!("| {name} | 1 | {used} MB | | {factor} × text + 30 MB = {allowed} MB | {} |", verdict(bytes <= limit));
    }
}
