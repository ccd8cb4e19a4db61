//! How many queries one host has under way, in the daemon and in every command.
//!
//! A host cannot tell which of its ports share a fabric before their SAs answer. So when no query has
//! ended for a moment, those under way are written off as stalled, and each makes room for two that must
//! probe first. That gets past any number of silent ports in moments, and adds only probes to a frozen SA.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::model::{Moment, QueryPlan};

pub const MAX_QUERIES: usize = 4;
/// Many times what a healthy SA needs for a query, on the largest subnet.
const STALL: Duration = Duration::from_millis(100);
/// For a probe that only has to show that its SA is not the stalled one.
const PROBE_LIMIT: Duration = Duration::from_millis(500);

pub struct QueryLimit<Key> {
    fresh: BTreeSet<Key>,
    stalled: BTreeSet<Key>,
    /// Unless one of the fresh ones ends before then.
    stalls_at: Moment,
}

impl<Key> Default for QueryLimit<Key> {
    fn default() -> Self {
        QueryLimit { fresh: BTreeSet::new(), stalled: BTreeSet::new(), stalls_at: Moment::AT_ONCE }
    }
}

impl<Key: Ord> QueryLimit<Key> {
    /// When one more query may start, unless one ends first.
    pub fn admits_at(&self) -> Moment {
        if self.is_full() { self.stalls_at } else { Moment::AT_ONCE }
    }

    /// Counts a query from now on, and says how it must be made.
    pub fn admit(&mut self, key: Key, plan: QueryPlan, now: Moment) -> QueryPlan {
        if self.is_full() {
            self.stalled.append(&mut self.fresh);
        }
        if self.fresh.is_empty() {
            self.stalls_at = now + STALL;
        }
        self.fresh.insert(key);
        if self.stalled.is_empty() {
            return plan;
        }
        QueryPlan { probe_limit: plan.probe_limit.or(Some(PROBE_LIMIT)), ..plan }
    }

    pub fn finish(&mut self, key: &Key, now: Moment) {
        if self.fresh.remove(key) {
            self.stalls_at = now + STALL;
        }
        self.stalled.remove(key);
    }

    fn is_full(&self) -> bool {
        self.fresh.len() >= MAX_QUERIES + self.stalled.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAN: QueryPlan = QueryPlan { probe_limit: None, resends: true };

    #[test]
    fn hundreds_of_silent_ports_are_passed_in_under_a_second_and_get_only_probes() {
        let (mut limit, mut now) = (QueryLimit::default(), Moment::BOOT);
        for port in 0..500 {
            now = now.max(limit.admits_at());
            assert_eq!(limit.admit(port, PLAN, now).probe_limit.is_some(), port >= MAX_QUERIES);
        }
        assert!(now <= Moment::BOOT + Duration::from_secs(1), "{now:?}");
    }

    #[test]
    fn an_sa_that_keeps_answering_never_gets_more() {
        let (mut limit, mut now) = (QueryLimit::default(), Moment::BOOT);
        (0..MAX_QUERIES).for_each(|port| assert_eq!(limit.admit(port, PLAN, now), PLAN));
        for port in MAX_QUERIES..100 {
            now = now + STALL / 2;
            assert!(limit.admits_at() > now);
            limit.finish(&(port - MAX_QUERIES), now);
            assert_eq!(limit.admit(port, PLAN, now), PLAN);
        }
    }
}
