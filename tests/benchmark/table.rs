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

/// The times of one row.
pub struct Times {
    /// In rising order.
    sorted: Vec<Duration>,
    /// The median of the ratios to the other binary, sample by sample.
    ratio: Option<f64>,
}

/// Takes up to `most` samples, and one at least. Each has a time for every subject, and they take turns to go first.
pub fn sample<S>(
    subjects: &mut [S],
    most: usize,
    budget: Duration,
    mut take: impl FnMut(&mut S, usize) -> Result<Duration>,
) -> Result<Times> {
    let (start, count) = (Instant::now(), subjects.len());
    let (mut sorted, mut ratios) = (Vec::new(), Vec::new());
    for turn in (0..most).take_while(|&turn| turn == 0 || start.elapsed() < budget * count as u32) {
        let mut times = vec![Duration::ZERO; count];
        for index in (turn..turn + count).map(|index| index % count) {
            times[index] = take(&mut subjects[index], turn)?;
        }
        sorted.push(times[0]);
        ratios.extend(times.get(1).map(|other| times[0].div_duration_f64(*other)));
    }
    sorted.sort();
    ratios.sort_by(f64::total_cmp);
    Ok(Times { sorted, ratio: ratios.get(ratios.len() / 2).copied() })
}

impl Times {
    pub fn percentile(&self, percent: usize) -> Duration {
        self.sorted[(self.sorted.len() * percent).div_ceil(100) - 1]
    }
}

fn versus(ratio: Option<f64>) -> String {
    ratio.map_or(String::new(), |ratio| format!("{ratio:.2}"))
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "yes" } else { "**no**" }
}

impl Table {
    pub fn new(title: &str) -> Table {
        println!("\n{title}\n\n| Row | Samples | Median | 95th percentile | Target | Met | Versus |");
        println!("| --- | --- | --- | --- | --- | --- | --- |");
        Table { is_right: true }
    }

    pub fn times(&mut self, name: &str, target: Target, times: Result<Times>) {
        let times = match times {
            Ok(times) => times,
            Err(error) => {
                self.is_right = false;
                return println!("| {name} | | | | | **wrong**: {:.300} |", format!("{error:#}").replace('\n', " "));
            }
        };
        let figures = [50, 95].map(|percent| times.percentile(percent));
        let limit = |&divisor: &u32| {
            let fraction = if divisor == 1 { String::new() } else { format!("/{divisor}") };
            format!("{}{fraction} = {}", target.base_name, time(target.base / divisor))
        };
        let limits = target.divisors.iter().map(limit).collect::<Vec<_>>().join(", ");
        let is_met = figures.iter().zip(target.divisors).all(|(&figure, &divisor)| figure <= target.base / divisor);
        let met = if limits.is_empty() { "" } else { verdict(is_met) };
        let high = if times.sorted.len() < 10 { String::new() } else { time(figures[1]) };
        println!(
            "| {name} | {} | {} | {high} | {limits} | {met} | {} |",
            times.sorted.len(),
            time(figures[0]),
            versus(times.ratio)
        );
    }

    /// The limit is a multiple of the text's size, and 30 MB more.
    pub fn memory(&mut self, name: &str, of_each: &[usize], factor: usize, text_size: usize) {
        let (bytes, ratio) = (of_each[0], of_each.get(1).map(|&other| of_each[0] as f64 / other as f64));
        let limit = factor * text_size + 30_000_000;
        let [used, allowed] = [bytes, limit].map(|bytes| bytes / 1_000_000);
        println!(
            "| {name} | 1 | {used} MB | | {factor} × text + 30 MB = {allowed} MB | {} | {} |",
            verdict(bytes <= limit),
            versus(ratio)
        );
    }
}
