//! Scores passages for a query.
//!
//! A passage scores for each concept that it has, by the concept's rarity (BM25), and less for those
//! that its neighbours have: an answer seldom repeats the words of its question.

use std::collections::{BTreeMap, HashMap};

use rusqlite::Result;

use super::passage::Passage;
use super::query::{Concept, Kind, Query};
use super::speakers;
use super::store::{AudienceFilter, IDS_PER_NOTE, IndexFile, Totals, any_of};
use crate::base::language::sentences;

/// What a related word is worth beside the word itself.
const RELATED: f32 = 0.55;
/// What a match is worth to the passage this many places later.
const NEIGHBOURS: [(i64, f32); 4] = [(1, 0.45), (-1, 0.3), (2, 0.3), (-2, 0.15)];
/// The same for the passage that follows a question.
const ANSWER: f32 = 0.75;
/// The same for any passage within `SCENE_PASSAGES`.
const SCENE: f32 = 0.25;
const SCENE_PASSAGES: i64 = 12;
/// What a passage keeps if the question names another speaker.
const OTHER_SPEAKER: f32 = 0.52;
/// The same if it names another time.
const OTHER_TIME: f32 = 0.75;
/// What a passage gains by saying when, if the question asks when.
const TELLS_TIME: f32 = 1.45;

/// Bounds the work, so that time does not grow with the notes.
#[derive(Clone, Copy)]
pub struct Effort {
    /// How many of each term's passages are looked at, the newest first.
    pub postings: usize,
    /// How many of those are read, with their neighbours.
    pub candidates: usize,
}

pub struct Hit {
    pub id: i64,
    pub passage: Passage,
    pub score: f32,
    /// For each concept, how well the passage has it, from 0 to 1.
    pub own: Vec<f32>,
    /// The same for the passage together with those around it.
    pub nearby: Vec<f32>,
}

/// The passages that have a concept, and what having it is worth.
struct Postings {
    exact: Vec<i64>,
    related: Vec<i64>,
    exact_worth: f32,
    related_worth: f32,
}

pub struct Ranker<'a> {
    pub store: &'a IndexFile,
    pub totals: &'a Totals,
    pub query: &'a Query,
    pub audiences: &'a AudienceFilter,
    pub effort: Effort,
}

impl Ranker<'_> {
    /// The best passages and their neighbours, the best first.
    pub fn hits(&self) -> Result<Vec<Hit>> {
        let postings = self
            .query
            .concepts
            .iter()
            .map(|concept| self.postings(concept))
            .collect::<Result<Vec<_>>>()?;
        let mut ids = candidates(&postings, self.effort.candidates);
        ids.extend(self.with_several_frequent_terms(&postings)?);
        ids.sort_unstable();

        let mut hits = BTreeMap::new();
        for run in ids.chunk_by(|a, b| b - a <= 4) {
            for (id, audience, passage) in
                self.store.passages(run[0] - 1..=run[run.len() - 1] + 2)?
            {
                if self.audiences.ids.contains(&audience) {
                    let own = self
                        .query
                        .concepts
                        .iter()
                        .map(|concept| strength(&passage, concept))
                        .collect();
                    hits.insert(
                        id,
                        Hit {
                            id,
                            passage,
                            score: 0.0,
                            own,
                            nearby: Vec::new(),
                        },
                    );
                }
            }
        }
        let scores: Vec<_> = hits
            .values()
            .map(|hit| self.score(hit, &hits, &postings))
            .collect();
        let mut hits: Vec<_> = hits.into_values().collect();
        for (hit, (score, nearby)) in hits.iter_mut().zip(scores) {
            hit.score = score;
            hit.nearby = nearby;
        }
        hits.sort_by(|a, b| {
            b.score
                .total_cmp(&a.score)
                .then(b.passage.day.cmp(&a.passage.day))
                .then(b.id.cmp(&a.id))
        });
        Ok(hits)
    }

    fn postings(&self, concept: &Concept) -> Result<Postings> {
        let exact = self.matching(&[&concept.terms], self.effort.postings)?;
        let related = self.matching(&[&concept.related], self.effort.postings / 2)?;
        let rarity = self.rarity(&exact, self.effort.postings);
        let related_rarity = self.rarity(&related, self.effort.postings / 2);
        // The examples of a rare word are worth more than their number suggests.
        let related_worth =
            concept.kind.weight() * RELATED * rarity.min(related_rarity.midpoint(rarity));
        Ok(Postings {
            exact,
            related,
            exact_worth: concept.kind.weight() * rarity,
            related_worth,
        })
    }

    /// The passages that have a term from each of the groups.
    fn matching(&self, groups: &[&[String]], limit: usize) -> Result<Vec<i64>> {
        if groups.iter().any(|terms| terms.is_empty()) {
            return Ok(Vec::new());
        }
        let parts: Vec<_> = groups.iter().map(|terms| any_of(terms)).collect();
        self.store.matching(
            &format!("({}){}", parts.join(" AND "), self.audiences.condition),
            limit,
        )
    }

    /// BM25's inverse document frequency. A list that was cut is scaled up by the notes that it did not reach.
    fn rarity(&self, ids: &[i64], limit: usize) -> f32 {
        let notes = &self.totals.notes;
        let mut count = ids.len() as f32;
        if ids.len() == limit {
            let unreached = notes.partition_point(|note| *note < ids[limit - 1] / IDS_PER_NOTE);
            count *= notes.len() as f32 / (notes.len() - unreached).max(1) as f32;
        }
        (((self.totals.passages as f32 - count).max(0.0) + 0.5) / (count + 0.5)).ln_1p()
    }

    /// An old passage may be in no cut list, and still be the only one with two of their terms.
    fn with_several_frequent_terms(&self, postings: &[Postings]) -> Result<Vec<i64>> {
        let mut frequent: Vec<_> = self.query.concepts.iter().zip(postings).collect();
        frequent.retain(|(_, postings)| postings.exact.len() == self.effort.postings);
        frequent.sort_by(|a, b| b.1.exact_worth.total_cmp(&a.1.exact_worth));
        let groups: Vec<_> = frequent
            .iter()
            .take(3)
            .map(|(concept, _)| concept.terms.as_slice())
            .collect();
        for count in (2..=groups.len()).rev() {
            let ids = self.matching(&groups[..count], 10)?;
            if !ids.is_empty() {
                return Ok(ids);
            }
        }
        Ok(Vec::new())
    }

    fn score(
        &self,
        hit: &Hit,
        hits: &BTreeMap<i64, Hit>,
        postings: &[Postings],
    ) -> (f32, Vec<f32>) {
        let neighbours = NEIGHBOURS.map(|(distance, share)| {
            let neighbour = hits.get(&(hit.id - distance))?;
            let is_answer = distance == 1 && sentences::is_question(&neighbour.passage.text);
            Some((neighbour, distance, if is_answer { ANSWER } else { share }))
        });
        let mut score = 0.0;
        let mut nearby = hit.own.clone();
        for (index, (concept, postings)) in self.query.concepts.iter().zip(postings).enumerate() {
            let worth = |hit: &Hit| match hit.own[index] {
                1.0 => postings.exact_worth,
                0.0 => 0.0,
                _ => postings.related_worth,
            };
            if concept.kind == Kind::Date {
                score += worth(hit);
                continue;
            }
            let own = worth(hit) * brevity(&hit.passage);
            let mut borrowed: f32 = 0.0;
            for (neighbour, distance, share) in neighbours.into_iter().flatten() {
                borrowed = borrowed.max(share * worth(neighbour));
                if distance.abs() == 1 {
                    nearby[index] = nearby[index].max(neighbour.own[index]);
                }
            }
            score += own.max(borrowed) + 0.25 * own.min(borrowed);
            if is_in_scene(&postings.exact, hit.id) || hit.own[index] == 1.0 {
                score += SCENE * postings.exact_worth;
                nearby[index] = nearby[index].max(0.5);
            } else if is_in_scene(&postings.related, hit.id) {
                score += SCENE * postings.related_worth;
            }
        }
        (score * self.prior(hit), nearby)
    }

    /// How likely the passage is to be the answer, apart from its words.
    fn prior(&self, hit: &Hit) -> f32 {
        let passage = &hit.passage;
        let is_named = |name: &str| {
            self.query
                .names
                .iter()
                .any(|named| speakers::is_same(name, named))
        };
        let mut prior = passage.substance;
        if self.query.names.is_empty() {
            // The person's own words are the better record.
            prior *= if passage.role == "assistant" && passage.speaker.is_empty() {
                0.7
            } else {
                1.0
            };
        } else if !is_named(&passage.speaker)
            && (is_named(&passage.listener) || !passage.speaker.is_empty())
        {
            prior *= OTHER_SPEAKER;
        }
        let dates = self
            .query
            .concepts
            .iter()
            .zip(&hit.own)
            .filter(|(concept, _)| concept.kind == Kind::Date);
        if dates.map(|(_, strength)| *strength).reduce(f32::max) == Some(0.0) {
            prior *= OTHER_TIME;
        }
        if self.query.asks_when && passage.tells_time {
            prior *= TELLS_TIME;
        }
        prior
    }
}

/// The passages that are worth reading, judged by their own terms and their note's.
fn candidates(postings: &[Postings], wanted: usize) -> Vec<i64> {
    let mut passages: HashMap<i64, f32> = HashMap::new();
    let mut notes: HashMap<i64, f32> = HashMap::new();
    for postings in postings {
        for (ids, worth) in [
            (&postings.exact, postings.exact_worth),
            (&postings.related, postings.related_worth),
        ] {
            for in_note in ids.chunk_by(|a, b| a / IDS_PER_NOTE == b / IDS_PER_NOTE) {
                *notes.entry(in_note[0] / IDS_PER_NOTE).or_default() += worth;
            }
            for id in ids {
                *passages.entry(*id).or_default() += worth;
            }
        }
    }
    let mut scored: Vec<_> = passages
        .into_iter()
        .map(|(id, own)| (own + SCENE * notes[&(id / IDS_PER_NOTE)], id))
        .collect();
    if scored.len() > wanted {
        scored.select_nth_unstable_by(wanted, |a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
    }
    scored.into_iter().take(wanted).map(|(_, id)| id).collect()
}

fn strength(passage: &Passage, concept: &Concept) -> f32 {
    let has_any = |terms: &[String]| terms.iter().any(|term| passage.has(term));
    if has_any(&concept.terms) {
        1.0
    } else if has_any(&concept.related) {
        RELATED
    } else {
        0.0
    }
}

/// BM25's correction for length, kept mild: a long message is more often the one with the facts.
fn brevity(passage: &Passage) -> f32 {
    1.0 / (0.88 + 0.12 * passage.text.len() as f32 / 150.0)
}

/// `ids` is sorted newest first.
fn is_in_scene(ids: &[i64], id: i64) -> bool {
    ids.get(ids.partition_point(|other| *other > id + SCENE_PASSAGES))
        .is_some_and(|other| *other >= id - SCENE_PASSAGES)
}
