//! The bars of the page's timeline.

use std::collections::BTreeMap;

use chrono::{Days, NaiveDate};
use serde::Serialize;

use crate::builtin::audit::review::Counts;

const MAX_BARS: usize = 200;
const MAX_LABELS: usize = 8;

#[derive(Serialize)]
pub struct Timeline {
    /// The time that one bar stands for.
    unit: String,
    /// The records in the tallest bar.
    peak: u32,
    bars: Vec<Bar>,
}

#[derive(Serialize)]
struct Bar {
    /// The start of its time, as the table writes it.
    start: String,
    /// What the axis says here, if anything.
    label: Option<String>,
    summary: String,
    #[serde(flatten)]
    counts: Counts,
}

impl Timeline {
    /// Hours or days to a bar, as few as fit.
    pub fn of(hours: &BTreeMap<NaiveDate, [Counts; 24]>) -> Option<Self> {
        let (first, last) = (*hours.first_key_value()?.0, *hours.last_key_value()?.0);
        let days = (last - first).num_days() as usize + 1;
        let fits = |step: &usize| days * 24 / step <= MAX_BARS;
        let step = [1, 3, 6]
            .into_iter()
            .find(fits)
            .unwrap_or(24 * days.div_ceil(MAX_BARS));

        let mut sums = vec![Counts::default(); (days * 24).div_ceil(step)];
        for (day, hours) in hours {
            let midnight = (*day - first).num_days() as usize * 24;
            for (hour, counts) in hours.iter().enumerate() {
                sums[(midnight + hour) / step] += *counts;
            }
        }
        let label_every = if days == 1 {
            3
        } else {
            sums.len()
                .div_ceil(MAX_LABELS)
                .next_multiple_of(24usize.div_ceil(step))
        };
        let bar = |(index, counts): (usize, &Counts)| {
            let (day, hour) = (
                first + Days::new((index * step / 24) as u64),
                index * step % 24,
            );
            let label = if days == 1 {
                format!("{hour:02}:00")
            } else {
                day.format("%a %b %-d").to_string()
            };
            let label = (index % label_every == 0).then_some(label);
            Bar {
                start: format!("{day} {hour:02}:00"),
                label,
                summary: counts.to_string(),
                counts: *counts,
            }
        };
        Some(Self {
            unit: if step < 24 {
                crate::base::text::counted(step, "hour")
            } else {
                crate::base::text::counted(step / 24, "day")
            },
            peak: sums.iter().map(|counts| counts.records).max()?,
            bars: sums.iter().enumerate().map(bar).collect(),
        })
    }
}
