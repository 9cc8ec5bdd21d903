//! Times that may be random.

use std::array::from_fn;
use std::f64::consts::TAU;
use std::fmt;
use std::str::FromStr;

use crate::random::Stream;
use crate::{BadInput, Time, names, refuse};

/// Past this, a lognormal's mean is set by draws so rare that no run would see them.
const MAX_SIGMA: f64 = 3.0;

/// The share of draws that a default timeout does not outlast.
const TAIL: f64 = 1e-8;
/// The point that this share of standard normal draws exceeds.
const NORMAL_TAIL: f64 = 5.612;

/// A time, constant or drawn anew at each use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Distribution {
    /// `1ms`
    Constant(Time),
    /// `exp:20ms`, with this mean.
    Exponential(Time),
    /// `uniform:0.5ms..1.5ms`, both ends included.
    Uniform(Time, Time),
    /// `lognormal:1ms:0.5`
    LogNormal {
        /// Half of the draws are shorter.
        median: Time,
        /// The standard deviation of the draws' logarithm.
        sigma: f64,
    },
}

// `libm` gives the same bits on every platform, which the standard library does not promise.
impl Distribution {
    /// One draw.
    #[inline(always)]
    pub fn sample(&self, stream: &mut Stream) -> Time {
        let [time] = self.samples(stream);
        time
    }

    /// The next `N` draws.
    #[inline(always)]
    pub fn samples<const N: usize>(&self, stream: &mut Stream) -> [Time; N] {
        match *self {
            Self::Constant(time) => [time; N],
            Self::Uniform(low, high) => from_fn(|_| {
                Time::from_nanos(low.nanos() + stream.below(high.nanos() - low.nanos() + 1))
            }),
            Self::Exponential(mean) => from_fn(|_| mean.scaled(stream.exponential())),
            Self::LogNormal { median, sigma } => {
                from_fn(|_| median.scaled(lognormal(sigma, stream)))
            }
        }
    }

    /// The mean of the draws.
    pub fn mean(&self) -> Time {
        match *self {
            Self::Constant(mean) | Self::Exponential(mean) => mean,
            Self::Uniform(low, high) => (low + high).scaled(0.5),
            Self::LogNormal { median, sigma } => median.scaled(libm::exp(sigma * sigma / 2.0)),
        }
    }

    /// No draw is shorter than this.
    #[inline]
    pub fn shortest(&self) -> Time {
        match *self {
            Self::Constant(low) | Self::Uniform(low, _) => low,
            Self::Exponential(_) | Self::LogNormal { .. } => Time::ZERO,
        }
    }

    /// At most one draw in a hundred million is longer than this.
    pub fn high_quantile(&self) -> Time {
        match *self {
            Self::Constant(high) | Self::Uniform(_, high) => high,
            Self::Exponential(mean) => mean.scaled(-libm::log(TAIL)),
            Self::LogNormal { median, sigma } => median.scaled(libm::exp(sigma * NORMAL_TAIL)),
        }
    }

    /// How far the [high quantile](Self::high_quantile) lies above the shortest draw.
    pub fn spread(&self) -> Time {
        self.high_quantile() - self.shortest()
    }

    /// The one value that every draw has, if there is one.
    #[inline]
    pub fn constant(&self) -> Option<Time> {
        (self.spread() == Time::ZERO).then(|| self.shortest())
    }
}

/// A draw with a median of 1.
fn lognormal(sigma: f64, stream: &mut Stream) -> f64 {
    // The Box–Muller transform.
    let radius = libm::sqrt(2.0 * stream.exponential());
    libm::exp(sigma * radius * libm::cos(TAU * stream.fraction()))
}

impl FromStr for Distribution {
    type Err = BadInput;

    fn from_str(text: &str) -> Result<Self, BadInput> {
        let Some((shape, rest)) = text.split_once(':') else {
            if text.contains("..") {
                refuse!(
                    "`{text}` is not one time; write uniform:{text} for a random one, or {text}:log=5 to sweep"
                );
            }
            return text.parse().map(Self::Constant);
        };
        match names::find("distribution", shape, &["exp", "exponential", "uniform", "lognormal"])? {
            0 | 1 => rest.parse().map(Self::Exponential),
            2 => {
                let Some((low, high)) = rest.split_once("..") else {
                    refuse!("`{text}` needs both ends, as in uniform:0.5ms..1.5ms");
                };
                let (low, high) = (low.parse()?, high.parse()?);
                if low > high {
                    refuse!("`{text}` runs backwards; write uniform:{high}..{low}");
                }
                Ok(Self::Uniform(low, high))
            }
            _ => match rest.split_once(':').map(|(median, sigma)| (median, sigma.trim().parse())) {
                Some((median, Ok(sigma @ 0.0..=MAX_SIGMA))) => {
                    Ok(Self::LogNormal { median: median.parse()?, sigma })
                }
                _ => refuse!(
                    "`{text}` needs a median and a sigma from 0 to {MAX_SIGMA}, as in lognormal:1ms:0.5"
                ),
            },
        }
    }
}

impl fmt::Display for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(time) => write!(f, "{time}"),
            Self::Exponential(mean) => write!(f, "exp:{mean}"),
            Self::Uniform(low, high) => write!(f, "uniform:{low}..{high}"),
            Self::LogNormal { median, sigma } => write!(f, "lognormal:{median}:{sigma}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use mutexlab_core::NodeId;

    use super::*;
    use crate::random::Purpose;

    #[test]
    fn draws_have_the_mean_and_the_spread_of_their_formulas() {
        let variance_of_lognormal = (0.25_f64.exp() - 1.0) * 0.25_f64.exp();
        for (text, mean, variance) in [
            ("exp:20ms", 20.0, 400.0),
            ("uniform:0.5ms..1.5ms", 1.0, 1.0 / 12.0),
            ("lognormal:1ms:0.5", 0.125_f64.exp(), variance_of_lognormal),
        ] {
            let distribution: Distribution = text.parse().unwrap();
            assert!((distribution.mean().millis() - mean).abs() < 1e-6, "{text}");
            // A stream a draw, as the workload uses them.
            let stream = |index| Stream::new(7, Purpose::Think, NodeId::new(0), index);
            let draws: Vec<_> = (0..200_000).map(|i| distribution.sample(&mut stream(i))).collect();
            let range = distribution.shortest()..=distribution.high_quantile();
            assert!(draws.iter().all(|draw| range.contains(draw)), "{text}");
            let moment = |power| {
                let sum: f64 = draws.iter().map(|draw| (draw.millis() - mean).powi(power)).sum();
                sum / draws.len() as f64
            };
            assert!(moment(1).abs() < 0.01 * mean, "{text}");
            assert!((moment(2) / variance - 1.0).abs() < 0.03, "{text}");
        }
    }

    #[test]
    fn the_high_quantile_leaves_one_draw_in_a_hundred_million() {
        let quantile = |text: &str| text.parse::<Distribution>().unwrap().high_quantile().millis();
        let normal_tail = |point: f64| libm::erfc(point / 2_f64.sqrt()) / 2.0;
        assert!(((-quantile("exp:1ms")).exp() / 1e-8 - 1.0).abs() < 1e-3);
        assert!((normal_tail(quantile("lognormal:1ms:1").ln()) / 1e-8 - 1.0).abs() < 1e-3);
        assert_eq!(quantile("uniform:1ms..3ms"), 3.0);
    }

    #[test]
    fn mistakes_name_their_remedy() {
        let error = |text: &str| text.parse::<Distribution>().unwrap_err().0;
        assert!(error("unifrom:1ms..2ms").contains("did you mean `uniform`"));
        assert!(error("uniform:2ms..1ms").contains("write uniform:1ms..2ms"));
        assert!(error("lognormal:1ms").contains("lognormal:1ms:0.5"));
        assert!(error("lognormal:1ms:NaN").contains("sigma"));
        assert!(error("exp:20").contains("no unit"));
    }
}
