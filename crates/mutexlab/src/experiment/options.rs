//! Sweeps over an algorithm's options: `central-lease:lease=10ms..1s:log=5`, `raymond:tree=line,star`.

use mutexlab_core::parse_time;
use mutexlab_harness::options::{is_path, split_name};
use mutexlab_harness::{BadInput, names, refuse};
use mutexlab_results::keys::{Shape, count};

use super::definition::Variant;
use super::range;
use crate::algorithm::real_lock;
use crate::lab::Lab;

const MAX_VARIANTS: usize = 1_000;

/// The algorithms that `given` stands for, with one value for each option.
pub fn expand(lab: &Lab, given: &[Variant]) -> Result<Vec<Variant>, BadInput> {
    let mut joined: Vec<Variant> = Vec::new();
    for variant in given {
        match joined.last_mut() {
            Some(earlier) if is_further_value(lab, earlier, variant) => {
                earlier.spec += &format!(",{}", variant.spec);
            }
            _ => joined.push(variant.clone()),
        }
    }
    let each = joined.iter().map(|it| sweep(lab, it).map_err(|error| error.within(&it.origin)));
    Ok(each.collect::<Result<Vec<_>, _>>()?.concat())
}

/// Commas also separate algorithms, so a word is a value only if it names none and fits the option.
fn is_further_value(lab: &Lab, earlier: &Variant, word: &Variant) -> bool {
    let (_, options) = split(&earlier.spec);
    let Some((option, _)) = options.last().and_then(|last| last.split_once('=')) else {
        return false;
    };
    let (first, _) = split_name(&word.spec);
    !is_path(first)
        && lab.algorithms(first).is_err()
        && (first.starts_with(|c: char| c.is_ascii_digit()) || fits(lab, earlier, option, first))
}

/// Whether `variant` takes `value` for `option`. A real lock cannot say.
fn fits(lab: &Lab, variant: &Variant, option: &str, value: &str) -> bool {
    let (name, _) = split_name(&variant.spec);
    !variant.is_lock() && lab.algorithm_or_program(&format!("{name}:{option}={value}")).is_ok()
}

fn sweep(lab: &Lab, given: &Variant) -> Result<Vec<Variant>, BadInput> {
    let (name, options) = split(&given.spec);
    let mut variants = vec![Variant { spec: name.to_owned(), ..given.clone() }];
    for option in options {
        let choices = choices(lab, given, &option)?;
        if variants.len() * choices.len() > MAX_VARIANTS {
            refuse!("the options of {name} make over {MAX_VARIANTS} algorithms; sweep less");
        }
        let with = |variant: &Variant, choice: &String| {
            let mut variant = variant.clone();
            let label = variant.label.as_mut().filter(|_| choices.len() > 1);
            for text in label.into_iter().chain([&mut variant.spec]) {
                *text += &format!(":{choice}");
            }
            variant
        };
        variants = variants.iter().flat_map(|it| choices.iter().map(|c| with(it, c))).collect();
    }
    Ok(variants)
}

/// The name, and each `option=values`. The spacing of a range stays with that range.
fn split(spec: &str) -> (&str, Vec<String>) {
    let (name, rest) = split_name(spec);
    let mut options: Vec<String> = Vec::new();
    for part in rest.split(':').skip(1) {
        let is_spacing = ["log=", "step=", "points="].iter().any(|it| part.starts_with(it));
        match options.last_mut().filter(|last| is_spacing && last.contains("..")) {
            Some(range) => *range += &format!(":{part}"),
            None => options.push(part.to_owned()),
        }
    }
    (name, options)
}

/// `option=values` once for each value.
fn choices(lab: &Lab, variant: &Variant, option: &str) -> Result<Vec<String>, BadInput> {
    let Some((key, text)) = option.split_once('=') else { return Ok(vec![option.to_owned()]) };
    if variant.is_lock() && names::normalize(key) == real_lock::SERVER {
        return Ok(vec![option.to_owned()]);
    }
    let is_time = |value: &str| parse_time(value).is_ok();
    let fits = |value: &str| fits(lab, variant, key, value);
    // An array in a file is one value for an option that takes a list, and a sweep for any other.
    let sweeps_list = !fits(text) && text.split('/').all(fits);
    let mut choices = Vec::new();
    for item in text.split(if sweeps_list { '/' } else { ',' }) {
        let last = item.split(':').next().and_then(|span| span.rsplit("..").next());
        let shape = if count(last.unwrap_or(item)).is_ok() { Shape::Counts } else { Shape::Times };
        let is_span = item.split_once("..").is_some_and(|(from, to)| is_time(from) && is_time(to));
        if shape == Shape::Times && is_span && !variant.is_lock() && !fits(item) {
            refuse!("`{key}={item}` needs a spacing; add :log=5, :points=5 or :step=TIME");
        }
        choices.extend(range::expand(item, shape)?.iter().map(|value| format!("{key}={value}")));
    }
    Ok(choices)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn swept(list: &str) -> String {
        let variants = expand(&Lab::builtin(), &Variant::typed(list, "-a")).unwrap();
        variants.iter().map(Variant::shown).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ranges_and_lists_sweep_an_option() {
        let leases = "central-lease:lease=10ms central-lease:lease=100ms central-lease:lease=1s";
        for values in ["10ms..1s:log=3", "10ms,100ms,1s", "10ms/100ms/1s", "10ms,100ms..1s:log=2"] {
            assert_eq!(swept(&format!("central-lease:lease={values}")), leases, "{values}");
        }
        assert_eq!(swept("central:server=0..1"), "central:server=0 central:server=1");
    }

    #[test]
    fn a_range_of_times_needs_its_spacing() {
        let typed = Variant::typed("central-lease:lease=1ms..1s", "-a");
        let error = expand(&Lab::builtin(), &typed).err().unwrap();
        assert!(error.to_string().contains("add :log=5"), "{error}");
    }

    #[test]
    fn a_name_after_a_comma_is_an_algorithm_and_a_list_that_fits_is_one_value() {
        assert_eq!(
            swept("raymond:tree=line,star,central"),
            "raymond:tree=line raymond:tree=star central"
        );
        assert_eq!(swept("ricart-agrawala:clocks=1/2"), "ricart-agrawala:clocks=1/2");
    }
}
