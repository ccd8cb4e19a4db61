//! One question to an SA: probe, query, and what to do about silence.
//!
//! Whoever has the line to the SA, be it a worker or a simulation, sends [`Inquiry::request`] and
//! gives the result to [`Inquiry::take`], until that has an outcome. Every command asks this way.

use std::time::Duration;

use crate::model::{Answer, QueryPlan, SaError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaRequest {
    /// ClassPortInfo, which costs the SA next to nothing, and which it answers even for hosts that it distrusts.
    Probe,
    Query,
    /// By the port's GUID alone: some cards show the fabric another node GUID than they show the host.
    LooserQuery,
}

#[derive(Clone, Debug)]
enum Step {
    Probe {
        then: SaRequest,
    },
    Query(SaRequest),
    /// The query has failed as if there were no SA. This is the outcome if a probe finds one.
    Diagnose(SaError),
}

#[derive(Clone, Debug)]
pub struct Inquiry {
    plan: QueryPlan,
    step: Step,
    has_looser_query: bool,
    probe: Option<Duration>,
}

impl Inquiry {
    pub fn new(plan: QueryPlan) -> Inquiry {
        let step = if plan.probe_limit.is_some() {
            Step::Probe { then: SaRequest::Query }
        } else {
            Step::Query(SaRequest::Query)
        };
        Inquiry { plan, step, has_looser_query: false, probe: None }
    }

    /// For a port's own NodeRecord.
    pub fn for_own_record(plan: QueryPlan) -> Inquiry {
        Inquiry { has_looser_query: true, ..Inquiry::new(plan) }
    }

    pub fn request(&self) -> SaRequest {
        match self.step {
            Step::Probe { .. } | Step::Diagnose(_) => SaRequest::Probe,
            Step::Query(request) => request,
        }
    }

    /// `round_trip` is the inquiry's outcome.
    pub fn answer<Record>(&self, record: Record, round_trip: Duration) -> Answer<Record> {
        Answer { record, round_trip, probe: self.probe }
    }

    /// Takes the request's round trip or its error. A good outcome is the round trip of the query that was answered.
    pub fn take(&mut self, result: Result<Duration, SaError>) -> Option<Result<Duration, SaError>> {
        self.step = match (self.step.clone(), result) {
            (Step::Probe { then }, Ok(round_trip)) => {
                if self.plan.probe_limit.is_some_and(|limit| round_trip > limit) {
                    return Some(Err(SaError::LongQueue(round_trip)));
                }
                self.probe = Some(round_trip);
                Step::Query(then)
            }
            (Step::Query(_), Ok(round_trip)) => return Some(Ok(round_trip)),
            (Step::Diagnose(error), Ok(_)) => return Some(Err(error)),
            (Step::Query(SaRequest::Query), Err(SaError::NoRecord)) if self.has_looser_query => {
                Step::Query(SaRequest::LooserQuery)
            }
            // A query is never sent again to an SA that may be frozen or swamped.
            (Step::Probe { then } | Step::Query(then), Err(SaError::Silent)) if self.plan.resends => {
                self.plan.resends = false;
                Step::Probe { then }
            }
            (Step::Query(_), Err(SaError::Silent)) => Step::Diagnose(SaError::Ignored),
            (Step::Query(_), Err(SaError::NoSm(_))) => Step::Diagnose(SaError::Unsupported),
            (_, Err(error)) => return Some(Err(error)),
        };
        None
    }
}

#[cfg(test)]
mod tests {
    use super::SaError::{Ignored, LongQueue, NoRecord, Silent};
    use super::SaRequest::{LooserQuery, Probe, Query};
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
                vec![(Query, Err(Silent)), (Probe, Ok(QUICK)), (Query, Err(Silent)), (Probe, Ok(QUICK))],
                Err(Ignored),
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
