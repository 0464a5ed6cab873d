//! Finds the parts of a trace that repeat back to back.

const LONGEST_BODY: usize = 30;

/// A body that comes so many times in a row. If `times` is 1, the body is one item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Repetition<'i, T> {
    pub body: &'i [T],
    pub times: usize,
}

/// Finds the repetition at the start that covers the most items. There must be an item.
pub fn first<T: PartialEq>(items: &[T]) -> Repetition<'_, T> {
    let mut best = Repetition { body: &items[..1], times: 1 };
    for length in 1..=LONGEST_BODY.min(items.len() / 2) {
        let body = &items[..length];
        let times = items.chunks_exact(length).take_while(|chunk| *chunk == body).count();
        if times > 1 && times * length > best.times * best.body.len() {
            best = Repetition { body, times };
        }
    }
    best
}

pub fn fold<T: PartialEq>(mut items: &[T]) -> Vec<Repetition<'_, T>> {
    let mut repetitions = Vec::new();
    while !items.is_empty() {
        let repetition = first(items);
        items = &items[repetition.times * repetition.body.len()..];
        repetitions.push(repetition);
    }
    repetitions
}
