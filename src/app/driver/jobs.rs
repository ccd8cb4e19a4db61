//! Carrying out the engine's jobs, in a worker.

use super::queries::{Queries, UNPACED};
use crate::linux::calls::device::DeviceHandle;
use crate::linux::calls::port::ActivePort;
use crate::linux::calls::{identify, trap_gap};
use crate::linux::pool::Worker;
use crate::model::{Adapter, Answer, Driver, Job, LocalPort, QueryPlan, Reply, SaError, SmpError, Text, TrapError};

pub fn perform(worker: &Worker, job: &Job) -> Reply {
    let device = DeviceHandle::new(worker, job.device());
    match job {
        Job::Identify(_) => Reply::Identify(identify::properties(&device)),
        Job::Write(_, write) => Reply::Write(device.write(write)),
        Job::ReadPorts(adapter) => Reply::ReadPorts(device.read_ports(&adapter.properties)),
        Job::Ask(port, plan) => Reply::Ask(port.number, ask(worker, port, *plan)),
        Job::Trap(port, smi) => Reply::Trap(port.number, trap(worker, port, smi.as_ref())),
    }
}

/// For the debug log.
pub fn describe(job: &Job) -> String {
    match job {
        Job::Identify(_) => "Identify".to_owned(),
        Job::Write(_, write) => format!("{write:?}"),
        Job::ReadPorts(_) => "ReadPorts".to_owned(),
        Job::Ask(port, plan) => format!("Ask on port {}, {plan:?}", port.number),
        Job::Trap(port, None) => format!("Trap on port {}", port.number),
        Job::Trap(port, Some(smi)) => format!("Trap on port {}, through {}", port.number, smi.identity.name),
    }
}

fn ask(worker: &Worker, port: &LocalPort, plan: QueryPlan) -> Result<Answer<Text>, SaError> {
    Queries::open(&ActivePort::open(worker, port)?, plan)?.own_name()
}

fn trap(worker: &Worker, port: &LocalPort, smi: Option<&Adapter>) -> Result<(), TrapError> {
    // Omni-Path has another kind of notice, which its driver sends on each write.
    if port.adapter.properties.driver == Driver::Hfi1 {
        return Err(SmpError::NoQp0.into());
    }
    trap_gap::keep(worker, port.adapter.properties.guid, port.number, || {
        let port = ActivePort::open(worker, port)?;
        let capability_mask = match smi {
            // The driver edits the mask of a multi-plane card and of its sub-device alike.
            Some(_) => {
                Queries::open(&port, UNPACED).and_then(|mut sa| sa.capability_mask()).map_err(TrapError::NoMask)?
            }
            None => port.capability_mask,
        };
        Ok(port.send_trap(capability_mask, smi)?)
    })
}
