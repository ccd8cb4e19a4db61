//! One question to an SA: probe, query, and what to do about silence.
//!
//! Whoever has the line to the SA, be it a worker or a simulation, sends [`Inquiry::request`] and
//! gives the result to [`Inquiry::take`], until that has an outcome. Every command asks this way.

use std::time::Duration;

use crate::model::{QueryPlan, SaError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaRequest {
    /// ClassPortInfo, which costs the SA next to nothing, and which it answers even for hosts that it distrusts.
    Probe,
    /// The port's PathRecord to itself, which tells why a query got no answer. An SA that distrusts the host still
    /// answers this. One whose SM is rerouting does not, since it needs the lock that routing holds.
    PathProbe,
    Query,
    /// By the port's GUID alone: some cards show the fabric another node GUID than they show the host.
    LooserQuery,
}

#[derive(Clone, Debug)]
enum Stage {
    Probe {
        then: SaRequest,
    },
    Query(SaRequest),
    /// The query has failed as if there were no SA. If this probe finds one, that error is the outcome.
    Diagnose(SaRequest, SaError),
}

#[derive(Clone, Debug)]
pub struct Inquiry {
    plan: QueryPlan,
    stage: Stage,
    has_looser_query: bool,
}

impl Inquiry {
    pub fn new(plan: QueryPlan) -> Inquiry {
        let stage = if plan.probe_limit.is_some() {
            Stage::Probe { then: SaRequest::Query }
        } else {
            Stage::Query(SaRequest::Query)
        };
        Inquiry { plan, stage, has_looser_query: false }
    }

    /// For a port's own NodeRecord.
    pub fn for_own_record(plan: QueryPlan) -> Inquiry {
        Inquiry { has_looser_query: true, ..Inquiry::new(plan) }
    }

    pub fn request(&self) -> SaRequest {
        match self.stage {
            Stage::Probe { .. } => SaRequest::Probe,
            Stage::Query(request) | Stage::Diagnose(request, _) => request,
        }
    }

    /// Takes the request's round trip or its error. A good outcome is the round trip of the query that was answered.
    pub fn take(&mut self, result: Result<Duration, SaError>) -> Option<Result<Duration, SaError>> {
        self.stage = match (self.stage.clone(), result) {
            (Stage::Probe { then }, Ok(round_trip)) => {
                if self.plan.probe_limit.is_some_and(|limit| round_trip > limit) {
                    return Some(Err(SaError::LongQueue(round_trip)));
                }
                Stage::Query(then)
            }
            (Stage::Query(_), Ok(round_trip)) => return Some(Ok(round_trip)),
            (Stage::Diagnose(_, error), Ok(_) | Err(SaError::NoRecord | SaError::Rejected(_))) => {
                return Some(Err(error));
            }
            (Stage::Query(SaRequest::Query), Err(SaError::NoRecord)) if self.has_looser_query => {
                Stage::Query(SaRequest::LooserQuery)
            }
            // A query is never sent again to an SA that may be frozen or swamped.
            (Stage::Probe { then } | Stage::Query(then), Err(SaError::Silent)) if self.plan.resends => {
                self.plan.resends = false;
                Stage::Probe { then }
            }
            (Stage::Query(_), Err(SaError::Silent)) => Stage::Diagnose(SaRequest::PathProbe, SaError::Ignored),
            (Stage::Query(_), Err(SaError::NoSm(_))) => Stage::Diagnose(SaRequest::Probe, SaError::Unsupported),
            (_, Err(error)) => return Some(Err(error)),
        };
        None
    }
}

#[cfg(test)]
mod tests {
    use super::SaError::{Ignored, LongQueue, NoRecord, Silent};
    use super::SaRequest::{LooserQuery, PathProbe, Probe, Query};
    use super::*;

    const QUICK: Duration = Duration::from_millis(1);
    const SLOW: Duration = Duration::from_secs(1);

    #[test]
    fn each_kind_of_sa_gets_the_fewest_requests_that_tell_it_apart() {
        let cases = [
            (None, vec![(Query, Ok(SLOW))], Ok(SLOW)),
            (Some(QUICK), vec![(Probe, Ok(QUICK)), (Query, Ok(SLOW))], Ok(SLOW)),
            (Some(QUICK), vec![(Probe, Ok(SLOW))], Err(LongQueue(SLOW))),
            (Some(QUICK), vec![(Probe, Err(Silent)), (Probe, Ok(QUICK)), (Query, Ok(QUICK))], Ok(QUICK)),
            (None, vec![(Query, Err(Silent)), (Probe, Err(Silent))], Err(Silent)),
            (
                None,
                vec![(Query, Err(Silent)), (Probe, Ok(QUICK)), (Query, Err(Silent)), (PathProbe, Ok(QUICK))],
                Err(Ignored),
            ),
            (
                None,
                vec![(Query, Err(Silent)), (Probe, Ok(QUICK)), (Query, Err(Silent)), (PathProbe, Err(Silent))],
                Err(Silent),
            ),
            (None, vec![(Query, Err(NoRecord)), (LooserQuery, Err(NoRecord))], Err(NoRecord)),
        ];
        for (probe_limit, dialogue, expected) in cases {
            let mut inquiry = Inquiry::for_own_record(QueryPlan { probe_limit, resends: true });
            let mut outcome = None;
            for (request, result) in dialogue {
                assert_eq!((outcome, inquiry.request()), (None, request));
                outcome = inquiry.take(result);
            }
            assert_eq!(outcome, Some(expected));
        }
    }
}
