//! The commands that have been recorded for one device, and those that are on their way.

use crate::errors::{Raise, lock, usage};
use metal2vulkan::runtime::{Commands, Runtime, Submission};
use pyo3::prelude::*;
use std::collections::VecDeque;
use std::sync::Mutex;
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
    /// A driver's threads do not survive a fork.
    process: u32,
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
        while self.sent.len() > MOST_BATCHES
            || self.sent.front().is_some_and(Submission::is_finished)
        {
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
        Self { runtime, process: std::process::id(), state: Mutex::default() }
    }

    pub fn check_process(&self) -> PyResult<()> {
        if std::process::id() == self.process {
            return Ok(());
        }
        Err(usage("this device was opened before a fork, by another process; open a new one"))
    }

    /// Records a command, which holds back `bytes` of memory.
    pub fn record(
        &self,
        bytes: u64,
        command: impl FnOnce(&mut Commands) -> PyResult<()>,
    ) -> PyResult<()> {
        self.check_process()?;
        let state = &mut *lock(&self.state);
        let commands = match &mut state.open {
            Some(commands) => commands,
            None => state.open.insert(self.runtime.commands().raise()?),
        };
        command(commands)?;
        state.commands += 1;
        state.bytes = state.bytes.saturating_add(bytes);
        if state.commands >= BATCH_COMMANDS || state.bytes >= BATCH_BYTES {
            state.submit()
        } else {
            Ok(())
        }
    }

    /// Counts new memory, which open commands would hold back once it is dropped.
    pub fn count_allocation(&self, bytes: u64) -> PyResult<()> {
        self.record(bytes, |_| Ok(()))
    }

    /// Waits for all that has been recorded so far. Ctrl-C ends the wait, and not the work.
    pub fn finish(&self, py: Python<'_>) -> PyResult<()> {
        self.check_process()?;
        let goal = py.detach(|| {
            let mut state = lock(&self.state);
            state.submit().map(|()| state.finished + state.sent.len() as u64)
        })?;
        let wait_a_while = || {
            let mut state = lock(&self.state);
            while state.finished < goal
                && state.sent.front().is_some_and(|it| it.wait_for(PATIENCE))
            {
                state.finish_oldest()?;
            }
            PyResult::Ok(state.finished >= goal)
        };
        while !py.detach(wait_a_while)? {
            py.check_signals()?;
        }
        Ok(())
    }
}
