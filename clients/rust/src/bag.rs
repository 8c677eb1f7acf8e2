use std::{collections::HashMap, iter};

use serde::de::DeserializeOwned;

use crate::Error;

/// Rows and the numbers of their copies, by JSON text, which tells apart rows that decode alike.
pub struct Bag<R>(HashMap<Box<str>, (R, usize)>);

/// The texts of the rows that come and go.
#[derive(Default)]
pub struct Change<'a> {
    pub added: Vec<&'a str>,
    pub removed: Vec<Box<str>>,
}

impl<R> Bag<R> {
    pub fn new() -> Self {
        Self(HashMap::new())
    }

    pub fn rows(&self) -> impl Iterator<Item = &R> {
        self.0
            .values()
            .flat_map(|(row, copies)| (0..*copies).map(move |_| row))
    }

    fn copies(&self, text: &str) -> usize {
        self.0.get(text).map_or(0, |(_, copies)| *copies)
    }

    /// Returns the least that makes the bag hold a snapshot.
    pub fn change_to<'a>(&self, snapshot: Vec<&'a str>) -> Change<'a> {
        let mut leaving: HashMap<&str, usize> = self
            .0
            .iter()
            .map(|(text, (_, copies))| (&**text, *copies))
            .collect();
        let mut change = Change::default();
        for text in snapshot {
            match leaving.get_mut(text) {
                Some(copies) if *copies > 0 => *copies -= 1,
                _ => change.added.push(text),
            }
        }
        change.removed.extend(
            leaving
                .into_iter()
                .flat_map(|(text, copies)| (0..copies).map(move |_| text.into())),
        );
        change
    }
}

impl<R: DeserializeOwned + Clone> Bag<R> {
    /// Makes a change, and returns the rows added and removed. If it fails, the bag is as it was.
    pub fn apply(&mut self, change: &Change<'_>) -> Result<(Vec<R>, Vec<R>), Error> {
        let added = change.added.iter().map(|text| serde_json::from_str(text));
        let added = added
            .collect::<Result<Vec<R>, _>>()
            .map_err(Error::Decode)?;
        let mut leaving = HashMap::new();
        for text in &change.removed {
            *leaving.entry(&**text).or_insert(0) += 1;
        }
        if leaving
            .iter()
            .any(|(text, copies)| *copies > self.copies(text))
        {
            return Err(Error::UnknownRow);
        }
        let removed = change
            .removed
            .iter()
            .filter_map(|text| self.take(text))
            .collect();
        for (text, row) in iter::zip(&change.added, &added) {
            self.0
                .entry((*text).into())
                .or_insert_with(|| (row.clone(), 0))
                .1 += 1;
        }
        Ok((added, removed))
    }

    fn take(&mut self, text: &str) -> Option<R> {
        match self.0.get_mut(text)? {
            (_, 1) => self.0.remove(text).map(|(row, _)| row),
            (row, copies) => {
                *copies -= 1;
                Some(row.clone())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change<'a>(added: &[&'a str], removed: &[&str]) -> Change<'a> {
        Change {
            added: added.to_vec(),
            removed: removed.iter().map(|&text| text.into()).collect(),
        }
    }

    #[test]
    fn failed_change_leaves_the_rows() {
        let mut bag = Bag::<i32>::new();
        bag.apply(&change(&["1", "1", "2"], &[])).unwrap();
        assert!(matches!(
            bag.apply(&change(&["3", "\"four\""], &["1"])),
            Err(Error::Decode(_))
        ));
        assert!(matches!(
            bag.apply(&change(&["3"], &["2", "2"])),
            Err(Error::UnknownRow)
        ));
        let mut rows: Vec<_> = bag.rows().copied().collect();
        rows.sort_unstable();
        assert_eq!(rows, [1, 1, 2]);
    }
}
