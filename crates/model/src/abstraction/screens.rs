//! Groups screen signatures into screens.

use std::collections::{BTreeSet, HashMap};

use crate::ScreenId;
use crate::abstraction::signature::ScreenSignature;

/// While exploring, a new signature is compared with this many examples of each screen.
const EXAMPLES: usize = 6;

#[derive(Default)]
pub struct ScreenGroups {
    known: HashMap<ScreenSignature, ScreenId>,
    examples: Vec<(ScreenId, Vec<ScreenSignature>)>,
}

impl ScreenGroups {
    /// Makes a screen of each connected group, named after its least signature. The order of seeing changes nothing.
    pub fn group(signatures: BTreeSet<ScreenSignature>) -> Self {
        let mut screens = Self::default();
        let mut left: Vec<ScreenSignature> = signatures.into_iter().rev().collect();
        while let Some(least) = left.pop() {
            let id = ScreenId(least.digest());
            let (mut open, mut examples) = (vec![least], Vec::new());
            while let Some(member) = open.pop() {
                open.extend(left.extract_if(.., |other| member.is_same_screen(other)));
                if examples.len() < EXAMPLES {
                    examples.push(member.clone());
                }
                screens.known.insert(member, id);
            }
            screens.examples.push((id, examples));
        }
        screens
    }

    /// Returns the first screen that the signature fits, or else a new one.
    pub fn place(&mut self, signature: ScreenSignature) -> ScreenId {
        if let Some(&id) = self.known.get(&signature) {
            return id;
        }
        let fits = |example: &ScreenSignature| example.is_same_screen(&signature);
        let fitting = self.examples.iter().position(|(_, examples)| examples.iter().any(fits));
        let index = fitting.unwrap_or_else(|| {
            self.examples.push((ScreenId(signature.digest()), Vec::new()));
            self.examples.len() - 1
        });
        let (id, examples) = &mut self.examples[index];
        if examples.len() == EXAMPLES {
            examples.remove(EXAMPLES / 2);
        }
        examples.push(signature.clone());
        self.known.insert(signature, *id);
        *id
    }
}
