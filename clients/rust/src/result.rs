//! The current rows of a live query, in its order.

use std::{collections::HashMap, iter, ops::Range};

use serde::de::DeserializeOwned;

use crate::Error;

/// A row with its JSON text, which tells apart rows that decode alike.
struct Held<R> {
    text: Box<str>,
    row: R,
}

pub struct Rows<R>(Vec<Held<R>>);

/// Takes out the rows at `removed_at`, and then puts each of `added` at its index in `added_at`.
/// Indexes ascend.
pub struct Change<'a> {
    pub added: Vec<&'a str>,
    pub added_at: Vec<usize>,
    pub removed_at: Vec<usize>,
}

/// The least that a change adds and removes. Rows that only move are in neither list.
pub struct Effect<R> {
    pub added: Vec<R>,
    pub removed: Vec<R>,
    pub changed: bool,
}

impl Change<'_> {
    /// Returns the part of the result in which all of the change happens.
    fn span(&self) -> Range<usize> {
        let lists = [&self.removed_at, &self.added_at];
        let start = lists.iter().filter_map(|list| list.first()).min();
        let untouched = lists
            .iter()
            .filter_map(|list| Some(list.last()? + 1 - list.len()))
            .max();
        start.copied().unwrap_or(0)..untouched.unwrap_or(0) + self.removed_at.len()
    }
}

impl<R> Rows<R> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn iter(&self) -> impl Iterator<Item = &R> {
        self.0.iter().map(|held| &held.row)
    }

    pub fn indexes(&self) -> Vec<usize> {
        (0..self.0.len()).collect()
    }
}

impl<R: DeserializeOwned + Clone> Rows<R> {
    /// Makes a change. If it fails, the rows are as they were.
    pub fn apply(&mut self, change: &Change<'_>) -> Result<Effect<R>, Error> {
        let added = change.added.iter().map(|text| decode(text));
        let added = added.collect::<Result<Vec<Held<R>>, _>>()?;
        let span = change.span();
        if span.end > self.0.len() || change.added_at.len() != added.len() {
            return Err(Error::UnknownRow);
        }
        let removed = change.removed_at.iter().map(|&index| &self.0[index]);
        let before = &self.0[span.clone()];
        let texts = rearrange(
            before.iter().map(|held| &*held.text),
            change.added.iter().copied(),
            change,
        );
        let effect = Effect {
            added: without(added.iter(), removed.clone()),
            removed: without(removed, added.iter()),
            changed: !before.iter().map(|held| &*held.text).eq(texts),
        };
        let after = rearrange(self.0.drain(span.clone()), added.into_iter(), change);
        self.0.splice(span.start..span.start, after);
        Ok(effect)
    }
}

fn decode<R: DeserializeOwned>(text: &str) -> Result<Held<R>, Error> {
    Ok(Held {
        text: text.into(),
        row: serde_json::from_str(text).map_err(Error::Decode)?,
    })
}

/// Returns what a change makes of the items in its span.
fn rearrange<T>(
    before: impl Iterator<Item = T>,
    added: impl Iterator<Item = T>,
    change: &Change<'_>,
) -> Vec<T> {
    let start = change.span().start;
    let mut kept = iter::zip(start.., before)
        .filter(|(index, _)| change.removed_at.binary_search(index).is_err())
        .map(|(_, item)| item);
    let mut after = Vec::new();
    for (index, item) in iter::zip(&change.added_at, added) {
        let between = index - start - after.len();
        after.extend(kept.by_ref().take(between));
        after.push(item);
    }
    after.extend(kept);
    after
}

/// Returns the rows that `others` has no copy for.
fn without<'a, R: Clone + 'a>(
    rows: impl Iterator<Item = &'a Held<R>>,
    others: impl Iterator<Item = &'a Held<R>>,
) -> Vec<R> {
    let mut copies: HashMap<&str, usize> = HashMap::new();
    for held in others {
        *copies.entry(&held.text).or_default() += 1;
    }
    let mut rest = Vec::new();
    for held in rows {
        match copies.get_mut(&*held.text) {
            Some(count) if *count > 0 => *count -= 1,
            _ => rest.push(held.row.clone()),
        }
    }
    rest
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change<'a>(added: &[&'a str], added_at: &[usize], removed_at: &[usize]) -> Change<'a> {
        Change {
            added: added.to_vec(),
            added_at: added_at.to_vec(),
            removed_at: removed_at.to_vec(),
        }
    }

    #[test]
    fn failed_change_leaves_the_rows() {
        let mut rows = Rows::<i32>::new();
        rows.apply(&change(&["1", "1", "2"], &[0, 1, 2], &[]))
            .unwrap();
        assert!(matches!(
            rows.apply(&change(&["3", "\"four\""], &[0, 1], &[0])),
            Err(Error::Decode(_))
        ));
        assert!(matches!(
            rows.apply(&change(&["3"], &[0], &[2, 3])),
            Err(Error::UnknownRow)
        ));
        assert_eq!(rows.iter().copied().collect::<Vec<_>>(), [1, 1, 2]);
    }
}
