//! What a pass is, and the loop that runs passes and holds each to its contract.
//!
//! A *contract* is the invariants that a pass requires, establishes and ends. Under
//! `METAL2VULKAN_DEBUG=verify` the order of the passes is checked against the contracts before any
//! runs, and after each pass the IR is checked against every invariant that should hold.

use super::invariants::Invariant;
use super::program::Program;
use crate::analysis::verify_body;
use crate::error::{Error, Result};
use crate::interface::{Options, Topic};
use crate::ir::{Body, Module, compact_blocks, compact_instructions, print_body};
use std::fmt::Write;

/// One step of a translation.
#[derive(Clone, Copy)]
pub struct Pass {
    pub name: &'static str,
    pub work: Work,
    /// What must hold before it runs.
    pub requires: &'static [Invariant],
    /// What holds once it has run.
    pub establishes: &'static [Invariant],
    /// What may no longer hold once it has run. A pass also ends [`Invariant::Structured`], unless
    /// it requires that.
    pub ends: &'static [Invariant],
}

/// What a pass runs on.
#[derive(Clone, Copy)]
pub enum Work {
    /// The entry point's body and each subroutine's, one at a time.
    EachBody(fn(&mut Module, &mut Body, &Options) -> Result<()>),
    /// The program as a whole.
    Program(fn(&mut Program<'_>) -> Result<()>),
    /// Nothing: its caller does the work, and it stands in a list only for its contract.
    ContractOnly,
}

/// Runs passes in order.
pub fn run(program: &mut Program<'_>, passes: &[Pass]) -> Result<()> {
    let options = program.options;
    let verifies = options.debug.is_on(Topic::Verify);
    if verifies {
        check_order(passes)?;
    }
    let mut ledger = Ledger::default();
    for pass in passes {
        options.proceed()?;
        let sizes =
            |program: &Program<'_>| program.bodies().map(|it| it.insts.len()).sum::<usize>();
        let size_before = sizes(program);
        match pass.work {
            Work::EachBody(work) => options.debug.time(pass.name, || {
                let (module, mut bodies) = program.bodies_mut();
                bodies.try_for_each(|body| work(module, body, options))
            })?,
            Work::Program(work) => options.debug.time(pass.name, || work(program))?,
            Work::ContractOnly => {}
        }
        // A pass that leaves much garbage also adds instructions, or compacts them itself.
        if sizes(program).abs_diff(size_before) > size_before / 8 {
            for body in program.bodies_mut().1 {
                compact_instructions(body);
                compact_blocks(body);
            }
        }
        // The emitter, which ends the list, changes nothing and promises nothing.
        if !matches!(pass, Pass { work: Work::ContractOnly, establishes: [], .. }) {
            options.debug.report(Topic::Ir, || listing(program, pass));
        }
        if verifies {
            ledger.record(pass);
            verify(program, &ledger).map_err(|error| {
                Error::internal(format!("after the pass `{}`: {}", pass.name, error.message()))
            })?;
        }
    }
    Ok(())
}

fn listing(program: &Program<'_>, after: &Pass) -> String {
    let mut text =
        format!("; after {}\n{}", after.name, print_body(&program.module, &program.body));
    for subroutine in &program.subroutines {
        let name = &program.module.functions[subroutine.function].name;
        let _ =
            write!(text, "subroutine @{name}\n{}", print_body(&program.module, &subroutine.body));
    }
    text
}

fn verify(program: &Program<'_>, ledger: &Ledger) -> Result<()> {
    for body in program.bodies() {
        verify_body(&program.module, body)?;
        for &(invariant, by) in &ledger.holding {
            if let Some(proof) =
                invariant.contradiction(&program.module, body, &program.options.target)
            {
                let message = format!("`{by}` establishes {invariant:?}, but {proof}");
                return Err(Error::internal(message));
            }
        }
    }
    Ok(())
}

/// Fails if a pass would run without something that it requires, and names the passes involved.
pub fn check_order(passes: &[Pass]) -> Result<()> {
    let (mut ledger, mut faults) = (Ledger::default(), Vec::new());
    for pass in passes {
        for &wanted in pass.requires.iter().filter(|&&wanted| !ledger.holds(wanted)) {
            let source = passes.iter().find(|other| other.establishes.contains(&wanted));
            let reason = match (source.map(|it| it.name), ledger.ended_by(wanted)) {
                (Some(source), Some(ender)) => format!("`{source}` establishes and `{ender}` ends"),
                (Some(source), None) => format!("`{source}` establishes only later"),
                (None, _) => "no pass establishes".to_owned(),
            };
            faults.push(format!("`{}` requires {wanted:?}, which {reason}", pass.name));
        }
        ledger.record(pass);
    }
    if faults.is_empty() {
        return Ok(());
    }
    Err(Error::internal(format!("the passes are out of order: {}", faults.join("; "))))
}

/// The invariants that the passes so far have promised or taken back, each with the pass that did.
#[derive(Default)]
struct Ledger {
    holding: Vec<(Invariant, &'static str)>,
    ended: Vec<(Invariant, &'static str)>,
}

impl Ledger {
    fn holds(&self, invariant: Invariant) -> bool {
        self.holding.iter().any(|&(held, _)| held == invariant)
    }

    fn ended_by(&self, invariant: Invariant) -> Option<&'static str> {
        self.ended.iter().rfind(|&&(ended, _)| ended == invariant).map(|&(_, by)| by)
    }

    fn record(&mut self, pass: &Pass) {
        let ends = |&mut (held, _): &mut (Invariant, _)| {
            pass.ends.contains(&held)
                || held == Invariant::Structured && !pass.requires.contains(&held)
        };
        self.ended.extend(self.holding.extract_if(.., ends).map(|(held, _)| (held, pass.name)));
        self.holding.extend(pass.establishes.iter().map(|&invariant| (invariant, pass.name)));
    }
}
