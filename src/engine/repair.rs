//! Bringing one Active port's SM to agree with the card: ask, notify, ask again.
//!
//! | What happens | Belief | Next step |
//! |---|---|---|
//! | A new name or attachment | `Unknown` | Ask, in the port's turn |
//! | The SA holds the card's text | `Agrees` | Rest |
//! | It holds other text | `Stale` | A write, if traps have not helped; else a notice; or, if that is too soon, ask when it is not |
//! | A notice has gone out | The same | Ask |
//! | A probe meets a queue | `Unanswered`, if there is no answer to go by | Ask, when [`Pacer`] says |
//! | It has no record of a virtual port | `Unanswered` | Rest |
//! | It gives no record otherwise | `Unanswered` | A blind notice, twice; else ask or rest, as [`Misses`] says |
//! | Cause for doubt | `Agrees` becomes `Unknown` | Ask soon, unless a step is due sooner |
//!
//! In [`Mode::Status`] nothing is notified, and the port rests as soon as there is something to report.

use std::time::Duration;

use super::context::{Context, Mode};
use super::log::LogMessage;
use super::misses::Misses;
use super::notices::Notices;
use super::pacer::Pacer;
use super::pacing::SM_REACTION;
use crate::model::{Answer, Attachment, Moment, QueryPlan, SA_TIMEOUT, SaError, Text};

/// An SA that will not tell may still listen, so it gets this many notices, less any that it has had.
const BLIND_NOTICES: u32 = 2;
/// A routine second look may be put off so many times before the first no longer counts.
const PATIENT_PROBES: u32 = 10;
/// A longer wait for a first answer is logged.
const NOTABLE_WAIT: Duration = Duration::from_secs(3);
/// An SM that is still stale after this long gets a warning.
const NOTABLE_STALENESS: Duration = Duration::from_secs(60);

/// What the SA last said.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Belief {
    /// It has not been asked, or there has been cause for doubt since.
    Unknown,
    Agrees {
        at: Moment,
    },
    Stale {
        holds: Text,
        at: Moment,
    },
    Unanswered {
        error: SaError,
        at: Moment,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Ask,
    Trap,
    /// Of the text that the card has.
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Next {
    Due(Step, Moment),
    /// There is no more to learn or to do, until the slow timer asks again.
    Rest(Option<Moment>),
}

pub(super) struct Repair {
    attachment: Attachment,
    belief: Belief,
    next: Next,
    /// When the SM was found stale, unless it has agreed since. Unlike a belief, this outlasts silence.
    stale_since: Option<Moment>,
    blind_notices_left: u32,
    misses: Misses,
    pacer: Pacer,
}

impl Repair {
    pub fn new(attachment: Attachment, context: &Context) -> Repair {
        let pacer = Pacer::new(attachment);
        Repair {
            attachment,
            belief: Belief::Unknown,
            next: Next::Due(Step::Ask, context.now + pacer.turn(context)),
            stale_since: None,
            blind_notices_left: BLIND_NOTICES,
            misses: Misses::default(),
            pacer,
        }
    }

    pub fn attachment(&self) -> Attachment {
        self.attachment
    }

    pub fn belief(&self) -> &Belief {
        &self.belief
    }

    pub fn next(&self) -> Option<(Step, Moment)> {
        match self.next {
            Next::Due(step, at) => Some((step, at)),
            Next::Rest(until) => Some((Step::Ask, until?)),
        }
    }

    pub fn is_resting(&self) -> bool {
        matches!(self.next, Next::Rest(_))
    }

    /// Whether the SM has been found stale, and has not agreed since.
    pub fn is_under_way(&self) -> bool {
        self.stale_since.is_some()
    }

    pub fn notable_wait(&self, context: &Context) -> Option<LogMessage> {
        let wait = self.next()?.1.since(context.now);
        (wait > NOTABLE_WAIT).then_some(LogMessage::WaitsToAsk(wait))
    }

    pub fn query_plan(&self, context: &Context) -> QueryPlan {
        // An SA that has been out of service gets no query until it answers a probe.
        let probe_limit = self.pacer.probe_limit(context).or(self.misses.is_outage().then_some(SA_TIMEOUT));
        QueryPlan { probe_limit, resends: self.misses.is_empty() }
    }

    /// Starts afresh, except that a repair which is under way will still count as one.
    pub fn start_over(&mut self, context: &Context) {
        *self = Repair { stale_since: self.stale_since, ..Repair::new(self.attachment, context) };
    }

    /// All looks as before, but something has happened after which the SM may differ.
    pub fn recheck(&mut self, context: &Context) {
        if matches!(self.belief, Belief::Agrees { .. }) {
            self.belief = Belief::Unknown;
        }
        let soon = self.pacer.query_after_doubt(context);
        let (step, at) = self.next().filter(|&(_, at)| at <= soon).unwrap_or((Step::Ask, soon));
        self.next = Next::Due(step, at);
    }

    pub fn forget_back_off(&mut self) {
        self.misses = Misses::default();
    }

    pub fn restart_slow_timer(&mut self, context: &mut Context) {
        if self.is_resting() {
            self.next = self.rest(context);
        }
    }

    /// Firmware's trap may have done the job of a notice that is due, and a notice needs a fresh answer.
    pub fn card_rewritten(&mut self) {
        if let (Next::Due(_, at), Belief::Stale { .. }) = (self.next, &self.belief) {
            self.next = Next::Due(Step::Ask, at);
        }
    }

    /// Plans the query that shows whether the notice worked.
    pub fn notified(&mut self, notices: &Notices, context: &mut Context) {
        self.blind_notices_left = self.blind_notices_left.saturating_sub(1);
        self.next = if !self.misses.is_empty() {
            self.back_off(context)
        } else if notices.is_first_try() || context.mode == Mode::Once {
            self.ask_after(SM_REACTION, context)
        } else {
            self.ask_after(notices.allowed_at().since(context.now), context)
        };
    }

    /// Takes in what has come of a query about a card that holds `card`.
    pub fn asked(
        &mut self,
        outcome: Result<Answer<Text>, SaError>,
        card: &Text,
        notices: &mut Notices,
        context: &mut Context,
    ) -> Option<LogMessage> {
        if let Ok(answer) = &outcome {
            self.misses = Misses::default();
            self.pacer.answered(answer.round_trip, context);
        }
        match outcome {
            Ok(answer) if answer.record == *card => self.agreed(answer.record, notices, context),
            Ok(answer) => self.found_stale(answer.record, notices, context),
            Err(SaError::LongQueue(round_trip)) => self.put_off(round_trip, context),
            Err(error) => self.missed(error, notices, context),
        }
    }

    fn agreed(&mut self, holds: Text, notices: &mut Notices, context: &mut Context) -> Option<LogMessage> {
        self.belief = Belief::Agrees { at: context.now };
        // From now on, silence is no reason to send a notice.
        (self.stale_since, self.blind_notices_left) = (None, 0);
        notices.forget_back_off();
        self.next = self.rest(context);
        Some(LogMessage::Agrees(holds))
    }

    fn found_stale(&mut self, holds: Text, notices: &Notices, context: &mut Context) -> Option<LogMessage> {
        let now = context.now;
        self.belief = Belief::Stale { holds, at: now };
        if self.stale_since.is_none() {
            (self.stale_since, self.blind_notices_left) = (Some(now), BLIND_NOTICES);
        }
        // A notice only ever follows a fresh answer, so that a slow SM gets none that it does not need.
        self.next = if context.mode == Mode::Status {
            self.rest(context)
        } else if notices.is_rewrite_due() {
            Next::Due(Step::Write, now)
        } else if notices.allowed_at() <= now {
            notify(notices, now)
        } else {
            self.ask_after(notices.allowed_at().since(now), context)
        };
        self.staleness(context)
    }

    fn put_off(&mut self, round_trip: Duration, context: &mut Context) -> Option<LogMessage> {
        let wait = self.pacer.put_off(round_trip, context);
        self.next = Next::Due(Step::Ask, context.now + wait);
        match self.belief {
            Belief::Stale { .. } => return self.staleness(context),
            Belief::Agrees { .. } if self.pacer.slow_probes() <= PATIENT_PROBES => return None,
            // Nothing has shown a queue yet.
            Belief::Unknown if self.pacer.slow_probes() == 0 => {}
            _ => self.belief = Belief::Unanswered { error: SaError::LongQueue(round_trip), at: context.now },
        }
        (self.pacer.put_off_for(context.now + wait) > NOTABLE_WAIT).then_some(LogMessage::PutOff(round_trip, wait))
    }

    fn missed(&mut self, error: SaError, notices: &Notices, context: &mut Context) -> Option<LogMessage> {
        self.pacer.unanswered(context);
        self.belief = Belief::Unanswered { error: error.clone(), at: context.now };
        if error == SaError::VirtualPort {
            self.next = self.rest(context);
            return None;
        }
        self.misses.record(&error, context.now);
        self.next = if context.mode == Mode::Status && (self.misses.is_refusal() || self.misses.is_notable()) {
            self.rest(context)
        } else if self.misses.is_beyond_chance() && self.blind_notices_left > 0 {
            notify(notices, context.now)
        } else {
            self.back_off(context)
        };
        self.misses.is_notable().then_some(LogMessage::Unverified(error))
    }

    fn staleness(&self, context: &Context) -> Option<LogMessage> {
        let Belief::Stale { holds, .. } = &self.belief else { return None };
        match context.now.since(self.stale_since?) {
            _ if context.mode == Mode::Status => None,
            time if time < NOTABLE_STALENESS => Some(LogMessage::Stale(holds.clone())),
            time => Some(LogMessage::StillStale(holds.clone(), time)),
        }
    }

    fn back_off(&self, context: &mut Context) -> Next {
        match self.misses.wait(context.now) {
            Some(wait) => self.ask_after(context.jitter(wait), context),
            None => self.rest(context),
        }
    }

    fn ask_after(&self, delay: Duration, context: &mut Context) -> Next {
        Next::Due(Step::Ask, self.pacer.query_after(delay, context))
    }

    fn rest(&self, context: &mut Context) -> Next {
        Next::Rest(self.pacer.slow_timer(context))
    }
}

fn notify(notices: &Notices, now: Moment) -> Next {
    Next::Due(if notices.can_trap() { Step::Trap } else { Step::Write }, notices.allowed_at().max(now))
}

#[cfg(test)]
mod tests {
    use super::SaError::{Ignored, LongQueue, NoRecord, Silent, VirtualPort};
    use super::*;
    use crate::config::Settings;
    use crate::model::{Driver, Lid};

    const NEW: Result<&str, SaError> = Ok("new");
    const OLD: Result<&str, SaError> = Ok("old");
    const QUEUE: Result<&str, SaError> = Err(LongQueue(Duration::from_secs(1)));

    /// The steps of a port whose card holds "new" and whose queries have these outcomes, and its belief at the end.
    fn walk(mode: Mode, can_trap: bool, outcomes: &[Result<&str, SaError>]) -> String {
        let context = &mut Context::new(Settings::default(), mode, 1, Moment::BOOT);
        let mut notices = Notices::new(Driver::Other);
        notices.set_can_trap(can_trap);
        let mut repair = Repair::new(Attachment { lid: Lid(2), lmc: 0, sm_lid: Lid(1) }, context);
        let (mut steps, mut outcomes) = (Vec::new(), outcomes.iter().cloned());
        loop {
            if repair.is_resting() {
                steps.push("Rest".to_owned());
            }
            let Some((step, at)) = repair.next() else { break };
            context.now = at;
            match step {
                Step::Ask => {
                    let Some(outcome) = outcomes.next() else { break };
                    let answer = |text| Answer { record: Text::new(text), round_trip: Duration::ZERO };
                    repair.asked(outcome.map(answer), &Text::new("new"), &mut notices, context);
                }
                Step::Trap => {
                    notices.trap_ended(at);
                    notices.count_trap();
                    repair.notified(&notices, context);
                }
                Step::Write => {
                    notices.count_rewrite(at);
                    repair.notified(&notices, context);
                }
            }
            steps.push(format!("{step:?}"));
        }
        let belief = format!("{:?}", repair.belief);
        format!("{}: {}", steps.join(" "), belief.split(' ').next().unwrap())
    }

    #[test]
    fn each_outcome_leads_where_the_table_says() {
        let cases: [(&[Result<&str, SaError>], &str); 10] = [
            (&[NEW], "Ask Rest: Agrees"),
            (&[OLD, NEW], "Ask Trap Ask Rest: Agrees"),
            (&[OLD, OLD, OLD, OLD], "Ask Trap Ask Write Ask Ask Trap: Stale"),
            (&[QUEUE], "Ask: Unanswered"),
            (&[NEW, QUEUE], "Ask Rest Ask: Agrees"),
            (&[OLD, QUEUE], "Ask Trap Ask: Stale"),
            (&[Err(VirtualPort)], "Ask Rest: Unanswered"),
            (&[Err(Ignored), Err(Ignored), Err(Ignored)], "Ask Ask Trap Ask Trap Rest: Unanswered"),
            (&[OLD, Err(Silent), Err(Silent), Err(Silent)], "Ask Trap Ask Ask Trap Ask: Unanswered"),
            (&[NEW, Err(Silent), Err(Silent), Err(Silent)], "Ask Rest Ask Ask Ask: Unanswered"),
        ];
        for (outcomes, expected) in cases {
            assert_eq!(walk(Mode::Daemon, true, outcomes), expected, "{outcomes:?}");
        }
    }

    #[test]
    fn a_port_that_cannot_trap_writes_in_place_of_each_trap() {
        assert_eq!(walk(Mode::Daemon, false, &[OLD, OLD, OLD]), "Ask Write Ask Ask Write: Stale");
    }

    #[test]
    fn status_rests_on_the_first_outcome_that_is_worth_reporting() {
        assert_eq!(walk(Mode::Status, true, &[OLD]), "Ask Rest: Stale");
        assert_eq!(walk(Mode::Status, true, &[Err(NoRecord)]), "Ask Rest: Unanswered");
        assert_eq!(walk(Mode::Status, true, &[Err(SaError::Busy), NEW]), "Ask Ask Rest: Agrees");
    }
}
