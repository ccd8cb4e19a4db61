//! Making one call for each of several cards or ports, in workers, and coming to an end whatever they do.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::card::failure;
use super::clock;
use super::registry::Registry;
use super::workers::{Work, Workers};
use crate::engine::{Failure, MAX_QUERIES, SA_TIMEOUT};
use crate::report::Progress;
use crate::time::earliest;

pub struct Errand<'a> {
    /// For the progress line and the debug log.
    purpose: &'a str,
    /// A call that takes longer than an SA may is stuck, and no longer counts.
    at_once: usize,
    /// For all the calls together.
    timeout: Duration,
}

type Call<'a, Reply> = dyn Fn(usize, &mut Registry) -> Result<Reply, Failure> + 'a;

struct Job<'a, Reply> {
    number: usize,
    call: &'a Call<'a, Reply>,
}

impl<Reply: Serialize + DeserializeOwned> Work for Job<'_, Reply> {
    type Reply = Reply;

    fn perform(&self, registry: &mut Registry) -> Result<Reply, Failure> {
        (self.call)(self.number, registry)
    }
}

impl Errand<'_> {
    pub const fn to_cards(purpose: &str) -> Errand<'_> {
        Errand { purpose, at_once: usize::MAX, timeout: Duration::from_secs(5) }
    }

    pub const fn to_fabrics(purpose: &str, timeout: Duration) -> Errand<'_> {
        Errand { purpose, at_once: MAX_QUERIES, timeout }
    }

    /// What `call` gives for each subject, in their order. It runs in a forked process.
    pub fn run<Subject, Reply: Serialize + DeserializeOwned>(
        &self,
        subjects: &[Subject],
        progress: &mut Progress,
        call: impl Fn(&Subject, &mut Registry) -> Result<Reply, Failure>,
    ) -> Vec<Result<Reply, Failure>> {
        let call = |number: usize, registry: &mut Registry| call(&subjects[number], registry);
        let deadline = clock::now() + self.timeout;
        let mut trouble = Failure::System(format!("no answer within {} s; see dmesg", self.timeout.as_secs()));
        let mut workers = Workers::default();
        let mut waiting = 0..subjects.len();
        let mut counts_until = BTreeMap::new();
        let mut outcomes = BTreeMap::new();
        while outcomes.len() < subjects.len() && clock::now() < deadline {
            let now = clock::now();
            counts_until.retain(|_, &mut until| until > now);
            let starting: Vec<usize> = waiting.by_ref().take(self.at_once - counts_until.len()).collect();
            counts_until.extend(starting.iter().map(|&number| (number, now + SA_TIMEOUT)));
            workers.submit(starting.into_iter().map(|number| Job { number, call: &call }), now);
            progress.show(self.purpose.to_owned());
            let next_turn = counts_until.values().min().copied();
            let wake_at = earliest([Some(deadline), workers.deadline(), progress.deadline(), next_turn]);
            if let Err(error) = clock::sleep(&mut workers.descriptors().collect::<Vec<_>>(), wake_at) {
                trouble = failure("cannot wait for a worker process")(error);
                break;
            }
            for (Job { number, .. }, outcome) in workers.collect(clock::now()) {
                counts_until.remove(&number);
                outcomes.insert(number, outcome);
            }
        }
        (0..subjects.len())
            .map(|number| outcomes.remove(&number).unwrap_or_else(|| Err(trouble.clone())))
            .inspect(|outcome| tracing::debug!("{} gave {:?}", self.purpose, outcome.as_ref().map(drop)))
            .collect()
    }
}
