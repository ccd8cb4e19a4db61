//! The worker pool, with real forks.

use std::collections::BTreeSet;
use std::path::PathBuf;

use nodedescd::model::Fault;
use rustix::process::{Signal, getpid, kill_process};
use tokio::sync::mpsc;

use crate::*;

#[derive(Clone, Copy)]
enum Behaviour {
    Answer,
    Hang,
    Die,
}

/// Runs the jobs as one batch, and gives the outcomes of all but those that hang. An answer is the worker's id.
fn run_batch(jobs: &[Behaviour]) -> Vec<Result<u32, Fault>> {
    let tree = Tree::new();
    let release = tree.path("/release");
    let outcomes = tree.run(async |pool| {
        let (sender, mut receiver) = mpsc::unbounded_channel();
        for (index, &behaviour) in jobs.iter().enumerate() {
            let (sender, release) = (sender.clone(), release.clone());
            let work = move |_: &_| {
                match behaviour {
                    Behaviour::Answer => {}
                    Behaviour::Hang => {
                        while release.parent().unwrap().exists() {
                            std::thread::sleep(Duration::from_millis(200))
                        }
                    }
                    Behaviour::Die => kill_process(getpid(), Signal::KILL).unwrap(),
                }
                std::process::id()
            };
            pool.enqueue(work, move |outcome| drop(sender.send((index, outcome))));
        }
        pool.dispatch();
        let mut outcomes = Vec::new();
        for _ in jobs.iter().filter(|job| !matches!(job, Behaviour::Hang)) {
            outcomes.push(receiver.recv().await.unwrap());
        }
        outcomes.sort_by_key(|&(index, _)| index);
        outcomes
    });
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}

#[test]
fn thousands_of_jobs_take_few_forks_and_none_runs_in_our_process() {
    let workers: BTreeSet<u32> = run_batch(&[Behaviour::Answer; 5000]).into_iter().map(Result::unwrap).collect();
    assert!(workers.len() < 100 && !workers.contains(&std::process::id()), "{workers:?}");
}

#[test]
fn stuck_jobs_hold_up_no_other() {
    let jobs = [&[Behaviour::Hang; 40][..], &[Behaviour::Answer]].concat();
    assert!(matches!(run_batch(&jobs)[..], [Ok(_)]));
}

#[test]
fn a_killed_worker_fails_its_own_job_alone_and_without_waiting_for_a_stuck_one() {
    use Behaviour::{Answer, Die, Hang};
    for jobs in [&[Hang, Answer, Die, Answer][..], &[Answer, Die, Answer]] {
        assert!(matches!(run_batch(jobs)[..], [Ok(_), Err(Fault::WorkerKilled), Ok(_)]));
    }
}

#[test]
fn a_reply_may_be_far_larger_than_a_pipe() {
    let reply = Tree::new().run(async |pool| pool.run(DEADLINE, |_| "x".repeat(5_000_000)).await);
    assert_eq!(reply.unwrap().len(), 5_000_000);
}

#[test]
fn a_job_that_outlasts_its_limit_is_left_behind() {
    let limit = Duration::from_millis(50);
    let outcome = Tree::new().run(async |pool| pool.run(limit, |_| std::thread::sleep(DEADLINE)).await);
    assert_eq!(outcome, Err(Fault::Hung(limit)));
}

#[test]
fn a_worker_holds_none_of_our_descriptors_and_no_handler_of_ours_runs_in_it() {
    let inspect = |_: &_| {
        kill_process(getpid(), Signal::TERM).unwrap();
        let targets = fs::read_dir("/proc/self/fd").unwrap().map(|entry| fs::read_link(entry.unwrap().path()).unwrap());
        targets.filter(|target| !target.starts_with("/proc")).collect()
    };
    let tree = Tree::new();
    let ours = [0, 1, 2].map(|number| fs::read_link(format!("/proc/self/fd/{number}")).unwrap());
    let held: Vec<PathBuf> = tree.run(async |pool| pool.run(DEADLINE, inspect).await).unwrap();
    assert!(
        held.iter().all(|target| target.to_str().unwrap().starts_with("pipe:") && !ours.contains(target)),
        "{held:?}"
    );
}

#[test]
fn nothing_that_a_worker_prints_reaches_a_file_that_it_has_open() {
    let tree = Tree::new();
    let cards = ["a", "b", "c"].map(|name| tree.write(name, ""));
    let paths = cards.clone();
    let work = move |_: &_| {
        let _open = paths.each_ref().map(|path| fs::File::options().write(true).open(path).unwrap());
        for stream in [rustix::stdio::stdin(), rustix::stdio::stdout(), rustix::stdio::stderr()] {
            rustix::io::write(stream, b"oops").ok();
        }
    };
    tree.run(async |pool| pool.run(DEADLINE, work).await).unwrap();
    assert_eq!(cards.map(|path| fs::read_to_string(path).unwrap()), ["", "", ""]);
}

#[test]
fn a_workers_panic_comes_back_as_its_jobs_fault() {
    let outcome = Tree::new().run(async |pool| pool.run::<()>(DEADLINE, |_| panic!("out of luck")).await);
    let is_told = |words: &str| words.contains("panicked at tests/system/pool.rs") && words.ends_with("out of luck");
    assert!(matches!(&outcome, Err(Fault::System(words)) if is_told(words)), "{outcome:?}");
}

#[test]
fn each_worker_draws_other_transaction_ids() {
    let draw = |_: &_| fastrand::u64(..);
    // The program's generator is in use before it forks.
    fastrand::u64(..);
    let drawn = Tree::new().run(async |pool| [pool.run(DEADLINE, draw).await, pool.run(DEADLINE, draw).await]);
    let [first, second] = drawn.map(Result::unwrap);
    assert_ne!(first, second);
}
