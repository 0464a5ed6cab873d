//! Checking time on random graphs of three sizes; or, given an SMV file, the seconds for its first formula.
//!
//! Each check has a structure of its own, so that reversing the edges is part of its time. So are its path and its
//! test of vacuity.

use std::error::Error;
use std::time::Instant;

use statewalk_ctl::smv::SmvProgram;
use statewalk_ctl::{Formula, KripkeStructure, Proposition, StateIndex, parse, set_of};

const SIZES: [usize; 3] = [10_000, 100_000, 1_000_000];
const ROUNDS: usize = 9;
const MAX_SECONDS: f64 = 1.0;
const MAX_GROWTH: f64 = 15.0;
/// `first` holds in one state, `often` in nine of ten, and `seldom` in one of a hundred. Each with its constraint.
const FORMULAS: [(&str, Option<&str>); 6] = [
    ("AG EF first", None),
    ("AG (seldom -> AF !often)", None),
    ("E [often U first] | A [often U seldom]", None),
    ("AG EBF 0..12 first", None),
    ("ABG 2..8 (seldom -> AX often)", None),
    ("AG AF !often", Some("seldom")),
];

fn median(mut seconds: impl FnMut() -> Result<f64, Box<dyn Error>>) -> Result<f64, Box<dyn Error>> {
    let mut all = (0..ROUNDS).map(|_| seconds()).collect::<Result<Vec<_>, _>>()?;
    all.sort_by(f64::total_cmp);
    Ok(all[ROUNDS / 2])
}

fn timed(
    structure: &KripkeStructure,
    formula: &Formula<Proposition>,
    fairness: &[Formula<Proposition>],
) -> f64 {
    let began = Instant::now();
    std::hint::black_box(structure.check(formula, fairness));
    began.elapsed().as_secs_f64()
}

/// SplitMix64.
fn random(seed: usize) -> usize {
    let mixed = (seed as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    ((mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb) >> 33) as usize
}

fn on_random_graph(size: usize, text: &str, constraint: Option<&str>) -> Result<f64, Box<dyn Error>> {
    // The first edge of each state makes a ring, so that every state counts.
    let target = |edge: usize| if edge.is_multiple_of(3) { edge / 3 + 1 } else { random(edge) };
    let edges: Vec<_> =
        (0..3 * size).map(|edge| ((edge / 3) as StateIndex, (target(edge) % size) as StateIndex)).collect();
    let read = |text: &str| {
        Formula::of(&parse(text)?, &mut |leaf| {
            let name = &text[leaf.span.clone()];
            let holds = |state| match name {
                "first" => state == 0,
                "often" => !random(state + 3 * size).is_multiple_of(10),
                _ => random(state + 4 * size).is_multiple_of(100),
            };
            Ok(Formula::Atom(Proposition::new(name, set_of(size, holds))))
        })
    };
    let (formula, fairness) = (read(text)?, Vec::from_iter(constraint.map(read).transpose()?));
    median(|| {
        Ok(timed(&KripkeStructure::new(size, &edges, set_of(size, |state| state == 0)), &formula, &fairness))
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    if let Some(file) = std::env::args().find(|argument| argument.ends_with(".smv")) {
        let source = std::fs::read_to_string(file)?;
        let program = SmvProgram::read(&source)?;
        let seconds = median(|| {
            let mut machine = program.model()?;
            let formulas = machine.specifications()?;
            Ok(timed(&machine.structure, &formulas.first().ok_or("the file has no SPEC")?.1, &[]))
        })?;
        println!("{seconds}");
        return Ok(());
    }
    let mut misses = 0;
    for (text, constraint) in FORMULAS {
        let seconds = SIZES
            .iter()
            .map(|&size| on_random_graph(size, text, constraint))
            .collect::<Result<Vec<_>, _>>()?;
        let growth = [seconds[1] / seconds[0], seconds[2] / seconds[1]];
        let is_met = seconds[2] < MAX_SECONDS && growth.iter().all(|&growth| growth <= MAX_GROWTH);
        misses += usize::from(!is_met);
        let times: Vec<_> = seconds.iter().map(|seconds| format!("{:.2} ms", seconds * 1000.0)).collect();
        let (mark, fair) =
            (if is_met { "ok  " } else { "MISS" }, if constraint.is_some() { ", fair" } else { "" });
        println!("{mark}  {text}{fair}: {}; {:.1} and {:.1} times", times.join(", "), growth[0], growth[1]);
    }
    if misses == 0 {
        Ok(())
    } else {
        Err(format!("the targets are {MAX_SECONDS} s and {MAX_GROWTH} times").into())
    }
}
