//! Replaces the arguments in a law by variables, if the law holds for every argument that the inputs have.

use indexmap::{IndexMap, IndexSet};
use itertools::{Itertools, repeat_n};

use super::{TestedLaw, spell};
use crate::active::InputId;

/// A law with variables. Different variables stand for different values.
pub struct GeneralLaw {
    pub text: String,
    /// The indices of the laws that it stands for.
    pub instances: Vec<usize>,
}

/// Names the values in the order in which they come.
struct Variables<'n> {
    names: &'n [String],
    values: IndexSet<&'n str>,
}

fn variable(number: usize) -> String {
    ["x", "y", "z"].get(number).map_or_else(|| format!("x{number}"), |&name| name.to_owned())
}

impl<'n> Variables<'n> {
    fn new(names: &'n [String]) -> Self {
        Self { names, values: IndexSet::new() }
    }

    fn put_into(&mut self, word: &[InputId]) -> Vec<String> {
        let call = |&input: &InputId| match self.names[input]
            .strip_suffix(')')
            .and_then(|open| open.split_once('('))
        {
            Some((name, arguments)) if !arguments.trim().is_empty() => {
                let mut variables =
                    arguments.split(',').map(|value| variable(self.values.insert_full(value.trim()).0));
                format!("{name}({})", variables.join(", "))
            }
            _ => self.names[input].clone(),
        };
        word.iter().map(call).collect()
    }
}

/// `names` has the name of each input.
pub fn generalise(laws: &[TestedLaw], names: &[String]) -> Vec<GeneralLaw> {
    let mut groups = IndexMap::<(Vec<String>, String), Vec<usize>>::new();
    for (index, law) in laws.iter().map(|law| &law.conjecture).enumerate() {
        // Of two inputs that commute, only one order has been tried.
        let mirrored = (law.left.len() == law.right.len()).then_some((&law.right, &law.left));
        for (left, right) in [(&law.left, &law.right)].into_iter().chain(mirrored) {
            let mut variables = Variables::new(names);
            let (left, right) = (variables.put_into(left), variables.put_into(right));
            let returns = law
                .returns
                .as_ref()
                .map(|value| variables.values.get_index_of(value.as_str()).map_or(value.clone(), variable));
            let text = spell(&left, &right, returns.as_deref());
            groups.entry((left, text)).or_default().push(index);
        }
    }
    let words_like = |left: &[String]| {
        let words = repeat_n(0..names.len(), left.len()).multi_cartesian_product();
        words.filter(|word| Variables::new(names).put_into(word) == left).count()
    };
    let complete = groups
        .into_iter()
        .filter(|((left, _), instances)| instances.len() > 1 && instances.len() == words_like(left));
    let general = complete.map(|((_, text), instances)| GeneralLaw {
        text,
        instances: instances.into_iter().dedup().collect(),
    });
    general.unique_by(|law| law.instances.clone()).collect()
}
