//! Exponential draws by the ziggurat method (Marsaglia and Tsang, 2000), most of which take no
//! logarithm. The one in `rand_distr` may give other bits on another platform.

use std::sync::LazyLock;

use rand::Rng;

use super::{Stream, fraction};

/// Layers of equal area cover the density. The lowest includes its tail.
const LAYERS: usize = 256;
/// Where the tail must begin for the top layer to end at a height of 1.
const TAIL: f64 = 7.697_117_470_131_05;

/// The width of each layer, from the bottom up, and then 0.
static WIDTHS: LazyLock<[f64; LAYERS + 1]> = LazyLock::new(|| {
    let area = (TAIL + 1.0) * density(TAIL);
    let mut widths = [0.0; LAYERS + 1];
    (widths[0], widths[1]) = (TAIL + 1.0, TAIL);
    for layer in 2..LAYERS {
        let below = widths[layer - 1];
        widths[layer] = -libm::log(density(below) + area / below);
    }
    widths
});

fn density(point: f64) -> f64 {
    libm::exp(-point)
}

impl Stream {
    /// An exponential draw with a mean of 1.
    #[inline]
    pub fn exponential(&mut self) -> f64 {
        let bits = self.0.next_u64();
        let (widths, layer) = (&*WIDTHS, bits as usize % LAYERS);
        let point = fraction(bits) * widths[layer];
        if point < widths[layer + 1] { point } else { self.at_the_edge(layer, point) }
    }

    /// `point` lies beyond the layer above, where its own may stick out of the density.
    #[cold]
    fn at_the_edge(&mut self, layer: usize, point: f64) -> f64 {
        if layer == 0 {
            return TAIL + self.exponential();
        }
        let [bottom, top] = [layer, layer + 1].map(|layer| density(WIDTHS[layer]));
        let height = bottom + (top - bottom) * self.fraction();
        if height < density(point) { point } else { self.exponential() }
    }
}

#[cfg(test)]
mod tests {
    use mutexlab_core::NodeId;

    use super::*;
    use crate::random::Purpose;

    #[test]
    fn the_top_layer_has_the_area_of_the_lowest() {
        let (top, lowest) = (WIDTHS[LAYERS - 1], WIDTHS[0]);
        assert!((top * (1.0 - density(top)) / (lowest * density(TAIL)) - 1.0).abs() < 1e-9);
    }

    /// The points lie in the top layer, among the others and in the tail.
    #[test]
    fn the_share_of_draws_beyond_a_point_is_e_to_minus_that() {
        let mut stream = Stream::new(1, Purpose::Latency, NodeId::new(0), 0);
        let draws: Vec<f64> = (0..4_000_000).map(|_| stream.exponential()).collect();
        for point in [0.01_f64, 0.03, 0.06, 0.2, 0.5, 1.0, 2.0, 4.0, 6.0, 7.3, 8.0, 10.0] {
            let (share, count) = ((-point).exp(), draws.len() as f64);
            let beyond = draws.iter().filter(|&&draw| draw > point).count() as f64;
            let deviation = (count * share * (1.0 - share)).sqrt();
            assert!((beyond - count * share).abs() < 4.0 * deviation, "{point}");
        }
    }
}
