//! The jobs that wait for a batch. It needs a tokio `LocalSet`.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::oneshot;
use tokio::task::spawn_local;

use super::batch::{Batch, Done, LARGEST_BATCH, REVIEW};
use super::worker::{Work, Worker};
use crate::linux::root::Root;
use crate::model::Fault;

#[derive(Clone)]
pub struct Pool {
    root: Root,
    queue: Rc<RefCell<Queue>>,
}

#[derive(Default)]
struct Queue {
    jobs: Vec<(Work, Done)>,
    /// Giving the last batch a moment to end turns a burst of jobs into a few forks.
    has_fresh_batch: bool,
}

impl Pool {
    pub fn new(root: Root) -> Pool {
        Pool { root, queue: Rc::default() }
    }

    pub fn root(&self) -> &Root {
        &self.root
    }

    /// `work` will run in a worker after the next [`Pool::dispatch`], and `done` exactly once, here.
    pub fn enqueue<Output: Serialize + DeserializeOwned>(
        &self,
        work: impl Fn(&Worker) -> Output + 'static,
        done: impl FnOnce(Result<Output, Fault>) + 'static,
    ) {
        let work: Work = Box::new(move |worker| serde_json::to_vec(&work(worker)).unwrap_or_default());
        let parse = |bytes: &[u8]| serde_json::from_slice(bytes).map_err(Fault::cannot("read a worker's reply"));
        self.queue.borrow_mut().jobs.push((work, Box::new(move |reply| done(reply.and_then(parse)))));
    }

    /// Forks at once, unless a batch has only just begun.
    pub fn dispatch(&self) {
        let jobs = {
            let mut queue = self.queue.borrow_mut();
            if queue.has_fresh_batch || queue.jobs.is_empty() {
                return;
            }
            queue.has_fresh_batch = true;
            let count = queue.jobs.len().min(LARGEST_BATCH);
            let rest = queue.jobs.split_off(count);
            std::mem::replace(&mut queue.jobs, rest)
        };
        let (batch, pool) = (spawn_local(Batch::start(self.root.clone(), jobs).finish()), self.clone());
        spawn_local(async move {
            tokio::time::timeout(REVIEW, batch).await.ok();
            pool.queue.borrow_mut().has_fresh_batch = false;
            pool.dispatch();
        });
    }

    /// Runs `work` in a worker, which is left behind if it takes longer than `limit`.
    pub async fn run<Output: Serialize + DeserializeOwned + 'static>(
        &self,
        limit: Duration,
        work: impl Fn(&Worker) -> Output + 'static,
    ) -> Result<Output, Fault> {
        let (sender, receiver) = oneshot::channel();
        self.enqueue(work, |reply| drop(sender.send(reply)));
        // Other tasks may have jobs for the same batch.
        tokio::task::yield_now().await;
        self.dispatch();
        match tokio::time::timeout(limit, receiver).await {
            Ok(reply) => reply.unwrap_or(Err(Fault::WorkerKilled)),
            Err(_) => Err(Fault::Hung(limit)),
        }
    }
}
