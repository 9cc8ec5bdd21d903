//! Where each process stands in the picture of the cluster. It stays there while edges move.

use std::f64::consts::TAU;

use mutexlab_harness::trace::Trace;

/// A deeper tree is easier to see on a circle.
const DEEPEST_TREE: usize = 4;
/// So is a longer line.
const LONGEST_LINE: usize = 5;

/// From 0 to 1, across and down.
type Place = [f64; 2];

/// The first edges decide: a tree hangs from its root, a lone server stands in the middle, and
/// anything else is a circle.
pub(super) fn places(trace: &Trace) -> Vec<Place> {
    let count = trace.processes();
    if count == trace.nodes + 1 && trace.nodes > 2 {
        return circle(trace.nodes).chain([[0.5, 0.5]]).collect();
    }
    let parent = |node: usize| {
        trace.initial_views[node].points_to.map(|it| it.index()).filter(|&it| it != node)
    };
    let parents: Vec<Option<usize>> = (0..count).map(parent).collect();
    tree(&parents).unwrap_or_else(|| circle(count).collect())
}

fn circle(count: usize) -> impl Iterator<Item = Place> {
    let first = if count == 2 { -0.25 } else { 0.0 };
    (0..count).map(move |index| {
        let (sin, cos) = (TAU * (first + index as f64 / count as f64)).sin_cos();
        [0.5 + sin / 2.0, 0.5 - cos / 2.0].map(|it| (it * 1e3).round() / 1e3)
    })
}

/// `None` unless `parents` is one tree that is worth drawing as such. The edges of a star may go
/// anywhere later, and need the room of a circle.
fn tree(parents: &[Option<usize>]) -> Option<Vec<Place>> {
    let mut walk = Walk { parents, places: vec![None; parents.len()], leaves: 0, depth: 0 };
    walk.visit(parents.iter().position(Option::is_none)?, 0);
    let Walk { places, leaves, depth, .. } = walk;
    let places: Vec<Place> = places.into_iter().collect::<Option<_>>()?;
    let scaled: fn(Place, f64, f64) -> Place = match (leaves, depth) {
        (1, 2..LONGEST_LINE) => |[_, level], _, depth| [level / depth, 0.3 + level % 2.0 * 0.4],
        (2.., 2..=DEEPEST_TREE) => |[x, level], leaves, depth| [x / (leaves - 1.0), level / depth],
        _ => return None,
    };
    Some(places.into_iter().map(|place| scaled(place, leaves as f64, depth as f64)).collect())
}

/// Gives each leaf a column, and puts each parent above the middle of its children.
struct Walk<'a> {
    parents: &'a [Option<usize>],
    places: Vec<Option<Place>>,
    leaves: usize,
    depth: usize,
}

impl Walk<'_> {
    fn visit(&mut self, node: usize, level: usize) -> f64 {
        let parents = self.parents;
        let children = (0..parents.len()).filter(|&child| parents[child] == Some(node));
        let xs: Vec<f64> = children.map(|child| self.visit(child, level + 1)).collect();
        let x = xs
            .first()
            .zip(xs.last())
            .map_or(self.leaves as f64, |(left, right)| (left + right) / 2.0);
        self.leaves += usize::from(xs.is_empty());
        self.depth = self.depth.max(level);
        self.places[node] = Some([x, level as f64]);
        x
    }
}
