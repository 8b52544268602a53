//! A chart's axis: its range, its scale and its ticks.

use crate::plain;
use crate::report::figure::figure;

/// The share of the data's range that is left free at each end.
const PADDING: f64 = 0.04;

#[derive(Clone)]
pub(in crate::report::html) struct Axis {
    pub(super) title: String,
    /// The logarithms of the ends, if the axis is logarithmic.
    ends: (f64, f64),
    logarithmic: bool,
    pub(super) ticks: Vec<(f64, String)>,
    pub(super) gridded: bool,
    /// Where the band for failures starts, as a share of the axis.
    pub(super) failure_band: Option<f64>,
}

impl Axis {
    pub(in crate::report::html) fn linear(title: &str, values: impl Iterator<Item = f64>) -> Self {
        let (least, most) = extremes(values);
        // Values that are all but equal still need an axis of some length.
        let padding = match most - least {
            span if span > most.abs() * 1e-9 && span > 1e-12 => span * PADDING,
            _ if most.abs() > 1e-9 => most.abs() * 0.1,
            _ => 1.0,
        };
        let ends = (least - padding, most + padding);
        Self {
            title: title.to_owned(),
            ends,
            logarithmic: false,
            ticks: even_ticks(ends),
            gridded: true,
            failure_band: None,
        }
    }

    /// `values` are positive.
    pub(super) fn logarithmic(title: &str, values: impl Iterator<Item = f64>) -> Self {
        let (least, most) = extremes(values);
        let (low, high) = (least.max(1e-300).log10(), most.max(1e-300).log10());
        let padding = ((high - low) * PADDING).max(0.02);
        let ends = (low - padding, high + padding);
        Self {
            title: format!("{title} (log scale)"),
            ends,
            logarithmic: true,
            ticks: logarithmic_ticks(ends),
            gridded: true,
            failure_band: None,
        }
    }

    /// Logarithmic if the values are positive and far apart, and otherwise linear.
    pub(super) fn fitting(title: &str, values: impl Iterator<Item = f64>) -> Self {
        let (least, most) = extremes(values);
        match least > 0.0 && most >= 30.0 * least {
            true => Self::logarithmic(title, [least, most].into_iter()),
            false => Self::linear(title, [least, most].into_iter()),
        }
    }

    /// Unless it is logarithmic it starts at zero, so that jitter looks as small as it is.
    pub(super) fn of_times(title: &str, values: impl Iterator<Item = f64>) -> Self {
        let (least, most) = extremes(values);
        match Self::fitting(title, [least, most].into_iter()) {
            axis if axis.logarithmic => axis,
            _ => Self::linear(title, [0.0, most].into_iter()),
        }
    }

    /// A logarithmic axis that spans a factor of three or more, so that jitter looks as small as it is.
    pub(super) fn of_log_times(title: &str, values: impl Iterator<Item = f64>) -> Self {
        let (least, most) = extremes(values);
        let stretch = (3.0 * least / most).sqrt().max(1.0);
        Self::logarithmic(title, [least / stretch, most * stretch].into_iter())
    }

    /// Name `n` stands at `n`.
    pub(super) fn named(title: &str, names: &[&str], most_chars: usize) -> Self {
        let names = names.iter().map(|name| plain::brief(name, most_chars));
        Self {
            title: title.to_owned(),
            ends: (-0.5, names.len() as f64 - 0.5),
            logarithmic: false,
            ticks: (0..).map(f64::from).zip(names).collect(),
            gridded: false,
            failure_band: None,
        }
    }

    /// Adds `names` beyond the last number, and says where they stand.
    pub(super) fn append(&mut self, names: &[&str]) -> Vec<f64> {
        let (end, span) = (self.ends.1, self.ends.1 - self.ends.0);
        // The numbers keep at least half of the axis, and every other tick where they have less.
        let slot = span / names.len().max(3) as f64;
        let most_chars = 20 / names.len().max(2);
        if names.len() > 1 {
            self.ticks = self.ticks.drain(..).step_by(2).collect();
        }
        self.ends.1 += slot * names.len() as f64;
        let places = (0..names.len()).map(|place| end + (place as f64 + 0.7) * slot);
        let places = Vec::from_iter(places.map(|place| self.unscaled(place)));
        let names = names.iter().map(|name| plain::brief(name, most_chars));
        self.ticks.extend(places.iter().copied().zip(names));
        places
    }

    /// Adds a band for failures beyond the last number, since a failure has no time.
    pub(super) fn with_failure_band(mut self) -> Self {
        const START: f64 = 0.88;

        self.ends.1 = self.ends.0 + (self.ends.1 - self.ends.0) / START;
        self.failure_band = Some(START);
        self
    }

    /// The middle of one of `lanes` in the band for failures, so that marks do not hide each other.
    pub(super) fn failure_lane(&self, lane: usize, lanes: usize) -> f64 {
        let start = self.failure_band.unwrap_or(1.0);
        let share = 1.0 - (1.0 - start) * (lane + 1) as f64 / (lanes + 1) as f64;
        self.unscaled(self.ends.0 + share * (self.ends.1 - self.ends.0))
    }

    /// The least and the greatest number on it.
    pub(super) fn range(&self) -> [f64; 2] {
        let span = (self.ends.1 - self.ends.0) * self.failure_band.unwrap_or(1.0);
        [self.ends.0, self.ends.0 + span].map(|end| self.unscaled(end))
    }

    /// For an axis of things that are counted.
    pub(in crate::report::html) fn whole(mut self) -> Self {
        self.ticks.retain(|(_, label)| !label.contains('.'));
        self
    }

    /// `value`, moved along by `share` of the axis.
    pub(super) fn moved(&self, value: f64, share: f64) -> f64 {
        self.unscaled(self.scaled(value) + share * (self.ends.1 - self.ends.0))
    }

    /// How far along the axis `value` lies, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> f64 {
        let share = (self.scaled(value) - self.ends.0) / (self.ends.1 - self.ends.0);
        // The logarithm of a negative number is NaN.
        if share > 0.0 { share.min(1.0) } else { 0.0 }
    }

    fn scaled(&self, value: f64) -> f64 {
        if self.logarithmic {
            value.log10()
        } else {
            value
        }
    }

    fn unscaled(&self, value: f64) -> f64 {
        if self.logarithmic {
            10f64.powf(value)
        } else {
            value
        }
    }
}

/// The least and the greatest, kept small enough that their difference is finite.
pub(super) fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let values = values.filter(|value| !value.is_nan());
    let ends = values
        .map(|value| value.clamp(-1e300, 1e300))
        .map(|value| (value, value));
    let widest = ends.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1)));
    widest.unwrap_or((0.0, 1.0))
}

/// Multiples of 1, 2 or 5 times a power of ten: as many as there is room to label.
fn even_ticks((low, high): (f64, f64)) -> Vec<(f64, String)> {
    let span = high - low;
    let digits = (low.abs().max(high.abs()) / span).log10() as i32 + 3;
    let most_ticks = (44 / (figure(high, digits).len() + 1)).clamp(4, 7) as f64;
    let power = 10f64.powf((span / most_ticks).log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|times| times * power);
    let step = steps
        .find(|step| span / step <= most_ticks)
        .unwrap_or(10.0 * power);
    let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
    let ticks = multiples.map(|multiple| multiple as f64 * step);
    ticks.map(|tick| (tick, figure(tick, digits))).collect()
}

/// `low` and `high` are logarithms.
fn logarithmic_ticks((low, high): (f64, f64)) -> Vec<(f64, String)> {
    let multiples: &[u8] = match high - low {
        ..0.9 => return even_ticks((10f64.powf(low), 10f64.powf(high))),
        ..2.0 => &[1, 2, 5],
        ..3.0 => &[1, 3],
        _ => &[1],
    };
    let powers = (low.floor() as i32..=high.ceil() as i32).step_by((high - low) as usize / 7 + 1);
    let ticks = powers.flat_map(|power| {
        multiples.iter().map(move |&times| {
            let tick = f64::from(times) * 10f64.powi(power);
            let label = match (times, power) {
                (_, -3..5) => figure(tick, 1),
                (1, _) => format!("10{}", superscript(power)),
                _ => format!("{times}×10{}", superscript(power)),
            };
            (tick, label)
        })
    });
    ticks
        .filter(|(tick, _)| (low..high).contains(&tick.log10()))
        .collect()
}

fn superscript(number: i32) -> String {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let raised = |sign: char| {
        sign.to_digit(10)
            .map_or('⁻', |digit| DIGITS[digit as usize])
    };
    number.to_string().chars().map(raised).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_values_get_a_few_distinct_ticks() {
        let ranges = [
            (0.0, 0.0),
            (5.0, 5.0),
            (0.0, 1e-300),
            (1e-300, 1e300),
            (0.0, f64::INFINITY),
            (1e15, 1e15 + 1.0),
            (1_000_000.25, 1_000_000.5),
            (-3.0, 0.7),
            (0.011, 0.9),
            (3.0, 25.0),
        ];
        for (least, most) in ranges {
            let values = || [least, most].into_iter();
            let logarithmic = (least > 0.0).then(|| Axis::logarithmic("", values()));
            for axis in logarithmic.into_iter().chain([Axis::fitting("", values())]) {
                let mut labels = Vec::from_iter(axis.ticks.iter().map(|(_, label)| label));
                labels.dedup();
                assert_eq!(labels.len(), axis.ticks.len(), "{labels:?}");
                assert!(
                    (1..=8).contains(&labels.len()),
                    "{least} to {most}: {labels:?}"
                );
            }
        }
    }

    #[test]
    fn failures_lie_beyond_every_time() {
        let axis = Axis::logarithmic("", [0.1, 1e6].into_iter()).with_failure_band();
        assert_eq!(axis.ticks.last().unwrap().1, "10⁶");
        for lane in 0..8 {
            assert!(axis.share(axis.failure_lane(lane, 8)) > axis.failure_band.unwrap());
        }
        assert!(axis.share(1e6) < axis.failure_band.unwrap());
    }
}
