//! The commands that have been recorded for one device, and those that are on their way.

use crate::errors::{Raise, lock};
use crate::fork;
use metal2vulkan::runtime::{Commands, Runtime, Submission};
use pyo3::prelude::*;
use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Commands are submitted once there are this many, so that the device works while Python records.
const BATCH_COMMANDS: u32 = 128;
/// Or once they hold back this much memory, which cannot be freed before they end.
const BATCH_BYTES: u64 = 64 << 20;
/// Recording waits when it is this many batches ahead of the device.
const MOST_BATCHES: usize = 4;
/// How often a wait looks for Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(50);

pub struct Queue {
    pub runtime: Runtime,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    open: Option<Commands>,
    commands: u32,
    bytes: u64,
    sent: VecDeque<Submission>,
    /// How many batches have finished.
    finished: u64,
}

impl State {
    fn submit(&mut self) -> PyResult<()> {
        (self.commands, self.bytes) = (0, 0);
        self.sent.extend(self.open.take().map(Commands::submit).transpose().raise()?);
        while self.sent.front().is_some_and(Submission::is_finished) {
            self.finish_oldest()?;
        }
        Ok(())
    }

    fn finish_oldest(&mut self) -> PyResult<()> {
        self.finished += 1;
        self.sent.pop_front().map(Submission::wait).transpose().raise().map(drop)
    }
}

impl Queue {
    pub fn new(runtime: Runtime) -> Self {
        Self { runtime, state: Mutex::default() }
    }

    /// Records a command, which holds back `bytes` of memory.
    pub fn record(
        &self,
        bytes: u64,
        command: impl FnOnce(&mut Commands) -> PyResult<()>,
    ) -> PyResult<()> {
        fork::claim_driver()?;
        let mut locked = lock(&self.state);
        let state = &mut *locked;
        let commands = match &mut state.open {
            Some(commands) => commands,
            None => state.open.insert(self.runtime.commands().raise()?),
        };
        command(commands)?;
        state.commands += 1;
        state.bytes = state.bytes.saturating_add(bytes);
        if state.commands >= BATCH_COMMANDS || state.bytes >= BATCH_BYTES {
            state.submit()?;
            self.wait_for_all_but(MOST_BATCHES, locked)?;
        }
        Ok(())
    }

    /// Counts new memory, which open commands would hold back once it is dropped.
    pub fn count_allocation(&self, bytes: u64) -> PyResult<()> {
        self.record(bytes, |_| Ok(()))
    }

    /// Waits for all that has been recorded so far.
    pub fn finish(&self, py: Python<'_>) -> PyResult<()> {
        fork::claim_driver()?;
        py.detach(|| {
            let mut state = lock(&self.state);
            state.submit()?;
            self.wait_for_all_but(0, state)
        })
    }

    /// Waits for the batches that have been sent, except the newest `spared`. Ctrl-C ends the wait,
    /// and not the work.
    fn wait_for_all_but<'a>(
        &'a self,
        spared: usize,
        mut state: MutexGuard<'a, State>,
    ) -> PyResult<()> {
        let goal = state.finished + state.sent.len().saturating_sub(spared) as u64;
        while state.finished < goal {
            if state.sent.front().is_some_and(|it| it.wait_for(PATIENCE)) {
                state.finish_oldest()?;
            } else {
                drop(state);
                Python::attach(|py| py.check_signals())?;
                state = lock(&self.state);
            }
        }
        Ok(())
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let state = std::mem::take(self.state.get_mut().unwrap_or_else(PoisonError::into_inner));
        if fork::is_driver_inherited() {
            // Ending the commands or the device would wait for threads that only the parent has.
            std::mem::forget((state, self.runtime.clone()));
        } else {
            // This waits for the device.
            Python::try_attach(|py| py.detach(|| drop(state)));
        }
    }
}
