//! `run --trace`: shows the values that a kernel records, up to the first on which the engines
//! disagree.

use super::comparison::list_differences;
use super::files;
use super::messages::warn;
use super::status::Status;
use super::trace_log::{Log, Record, format_of, width};
use crate::air::EntryPoint;
use crate::engine::{Device, Launch};
use crate::engines::reference::{
    ADDRESS, Byte, Cell, Code, Expected, Machine, Settings, StepLimit,
};
use crate::interface::{BindingModel, Trace, Traced, TracedScalar};
use crate::ir::Module;
use crate::{Error, Options, Shader, passes};
use anyhow::{Result, ensure};
use std::collections::{BTreeMap, VecDeque};
use std::fmt::Write;
use std::ops::Range;

pub fn threads(text: &str) -> Result<Range<u32>> {
    let threads = match text.split_once("..") {
        Some((first, end)) => first.parse()?..end.parse()?,
        None => text.parse().map(|only: u32| only..only.saturating_add(1))?,
    };
    ensure!(!threads.is_empty(), "the range has no thread");
    Ok(threads)
}

fn show(traced: &Traced, cells: &[Cell]) -> String {
    let words = traced.scalars.iter().zip(cells).map(|(&scalar, cell)| match scalar {
        _ if cell.unknown == crate::ir::mask(width(scalar)) => "?".to_owned(),
        TracedScalar::Offset => format!("byte {}", cell.bits as i32),
        TracedScalar::Double => format!("{:?}", f64::from_bits(cell.bits)),
        _ => match format_of(scalar) {
            Some(format) => format!("{:?}", format.decode(cell.bits) as f32),
            None => crate::ir::sign_extend(cell.bits, width(scalar)).to_string(),
        },
    });
    words.collect::<Vec<_>>().join(", ")
}

/// An instruction, with its source line and its function.
fn place(Traced { instruction, function, source, .. }: &Traced) -> String {
    let source = source.as_ref().map(|source| format!(" at {source}")).unwrap_or_default();
    format!("`{instruction}` in `{function}`{source}")
}

/// One traced launch.
pub struct Tracing<'a> {
    pub module: &'a Module,
    pub entry: &'a EntryPoint,
    pub options: &'a Options,
    pub step_limit: StepLimit,
    pub threads: Range<u32>,
    /// Whether the reference engine runs, and the device if Vulkan does.
    pub reference: bool,
    pub vulkan: Option<(&'a Device, &'a Shader)>,
}

impl Tracing<'_> {
    /// Each engine picks its own addresses, so only some bits of a pointer can be compared.
    fn report<'l>(&self, launch: &'l Launch) -> Report<'l> {
        let starts_at_zero = self.options.binding_model == BindingModel::Descriptors
            && launch.offsets.is_empty()
            && launch.same_buffers.is_empty();
        let compared_bits = match () {
            _ if !launch.pointers.is_empty() => 0,
            _ if starts_at_zero => u64::MAX,
            _ => 0xff,
        };
        Report { text: String::new(), launch, compared_bits, values: 0 }
    }

    /// Prints the trace, and leaves the results in the launch: Vulkan's, if it runs.
    pub fn run(
        self,
        launch: &mut Launch,
        blame: impl Fn(Error) -> anyhow::Error,
    ) -> Result<Status> {
        let taken = launch.buffers.contains_key(&Trace::BUFFER);
        ensure!(!taken, "buffer {} is the trace's own", Trace::BUFFER);
        let threads = launch.grid.iter().map(|&side| u128::from(side)).product::<u128>();
        let first = self.threads.start;
        ensure!(threads > first.into(), "there is no thread {first} to trace, among {threads}");
        let (given, mut logs, mut expected) = (launch.clone(), Vec::new(), None);
        let (mut module, mut entry) = (self.module.clone(), self.entry.clone());
        let trace =
            passes::prepare::trace::insert(&mut module, &mut entry, &self.options.trace, false);
        let trace = trace.map_err(&blame)?;
        if self.reference {
            let (log, ending) = self.interpret(&module, &entry, launch).map_err(&blame)?;
            match ending {
                Ok(warnings) => warnings.into_iter().for_each(|it| warn(blame(it))),
                Err(error) => return self.list_until_stop(given, &blame).and(Err(blame(error))),
            }
            logs.push(log);
        }
        if let Some((device, shader)) = self.vulkan {
            if self.reference {
                expected = Expected::of(
                    self.module,
                    self.entry,
                    self.options,
                    &given,
                    None,
                    self.step_limit,
                )
                .inspect_err(|it| warn(format!("the buffers are not compared: {}", it.message())))
                .ok();
                if expected.as_ref().is_some_and(|it| it.order_matters()) {
                    warn(format!("the buffers are not compared: {}", Expected::ORDER_MATTERS));
                }
            }
            *launch = given;
            let log = Log::of(launch, &self.threads, |launch| {
                device.run(shader, launch)?;
                Ok(launch.buffers[&Trace::BUFFER].iter().map(|&it| Byte::given(it, 0)).collect())
            });
            logs.push(log.map_err(&blame)?);
        }
        let mut report = self.report(launch);
        let difference = report.list(&trace, &logs[0], logs.get(1));
        if logs.iter().any(Log::is_full) {
            warn("the trace is cut short; choose fewer instructions, or --trace-threads");
        }
        let Report { text, values, .. } = report;
        let differences = expected.map(|it| it.differences(launch)).unwrap_or_default();
        let (ending, status) = match difference {
            Some(it) => (format!("first difference: {it}\n"), Status::Difference),
            None if logs.len() == 1 => (String::new(), Status::Success),
            None if differences.is_empty() => {
                (format!("the engines agree on {values} values\n"), Status::Success)
            }
            None => {
                let listed = list_differences(&differences);
                let ending = format!("the {values} traced values agree, but not the buffers:\n");
                (ending + &listed, Status::Difference)
            }
        };
        files::print(&(text + &ending)).map(|()| status)
    }

    /// Lists every value that the reference engine has before it stops.
    fn list_until_stop(
        &self,
        mut launch: Launch,
        blame: impl Fn(Error) -> anyhow::Error,
    ) -> Result<()> {
        let (mut module, mut entry) = (self.module.clone(), self.entry.clone());
        let trace =
            passes::prepare::trace::insert(&mut module, &mut entry, &self.options.trace, true);
        let trace = trace.map_err(&blame)?;
        let (log, _) = self.interpret(&module, &entry, &mut launch).map_err(&blame)?;
        let mut report = self.report(&launch);
        report.list(&trace, &log, None);
        files::print(&report.text)
    }

    /// Runs a traced module on the reference engine. With the log come its warnings, or why it
    /// stopped.
    fn interpret(
        &self,
        module: &Module,
        entry: &EntryPoint,
        launch: &mut Launch,
    ) -> crate::Result<(Log, crate::Result<Vec<Error>>)> {
        let code = Code::new(module, entry, self.options)?;
        let mut ending = Ok(Vec::new());
        let log = Log::of(launch, &self.threads, |launch| {
            let settings = Settings { step_limit: self.step_limit, ..Settings::default() };
            let mut machine = Machine::new(&code, self.options, settings)?;
            let outcome = machine.launch(launch, None);
            let trace = machine.buffers().find(|&(index, _)| index == Trace::BUFFER);
            let Some((_, bytes)) = trace else { return outcome.map(|()| Vec::new()) };
            ending = outcome.map(|()| machine.report.warnings().cloned().collect());
            machine.save(launch);
            Ok(bytes.to_vec())
        })?;
        Ok((log, ending))
    }
}

struct Report<'a> {
    text: String,
    launch: &'a Launch,
    /// The bits of a pointer on which the engines must agree.
    compared_bits: u64,
    values: usize,
}

impl Report<'_> {
    fn thread(&self, number: u32) -> String {
        match self.launch.grid {
            [_, 1, 1] => format!("thread {number}"),
            [x, y, _] => {
                format!("thread {number} ({}, {}, {})", number % x, number / x % y, number / x / y)
            }
        }
    }

    /// Lists a log up to the first value on which the device's disagrees, and describes that.
    fn list(&mut self, trace: &Trace, log: &Log, device: Option<&Log>) -> Option<String> {
        let mut found = BTreeMap::<u32, VecDeque<Record<'_>>>::new();
        for record in device.iter().flat_map(|log| log.records(trace)) {
            found.entry(record.thread).or_default().push_back(record);
        }
        let next = |record: Option<&Record<'_>>| {
            record.map_or("its end".into(), |record| place(record.values[0].0))
        };
        let parting = |thread, reference, vulkan| {
            let (reference, vulkan) = (next(reference), next(vulkan));
            format!(
                "{thread} takes another path\n  reference: to {reference}\n  Vulkan:    to {vulkan}"
            )
        };
        for record in log.records(trace) {
            let thread = self.thread(record.thread);
            let other = found.get_mut(&record.thread).and_then(VecDeque::pop_front);
            match &other {
                Some(other) if other.point == record.point => {}
                None if device.is_none() => {}
                // The device's log ran out of room. Any later difference could come from the
                // records that were lost.
                None if device.is_some_and(Log::is_full) => return None,
                _ => return Some(parting(thread, Some(&record), other.as_ref())),
            }
            for (index, (traced, cells)) in record.values.iter().enumerate() {
                let (shown, theirs) =
                    (show(traced, cells), other.as_ref().map(|it| &it.values[index].1));
                if let Some(theirs) = theirs.filter(|theirs| !self.agree(traced, cells, theirs)) {
                    let (place, theirs) = (place(traced), show(traced, theirs));
                    return Some(format!(
                        "{thread}, {place}\n  reference: {shown}\n  Vulkan:    {theirs}"
                    ));
                }
                let source = traced.source.as_ref().map(|it| format!("{it}: ")).unwrap_or_default();
                let _ = writeln!(self.text, "{thread}: {source}{} -> {shown}", traced.instruction);
                self.values += 1;
            }
        }
        let extra = found.values().find_map(VecDeque::front).filter(|_| !log.is_full())?;
        Some(parting(self.thread(extra.thread), None, Some(extra)))
    }

    fn agree(&self, traced: &Traced, expected: &[Cell], found: &[Cell]) -> bool {
        let mut scalars = traced.scalars.iter().zip(expected.iter().zip(found));
        scalars.all(|(&scalar, (expected, found))| match scalar {
            TracedScalar::Offset => {
                (expected.bits ^ found.bits) & !expected.unknown & self.compared_bits == 0
            }
            _ => expected.taint & ADDRESS != 0 || expected.allows(width(scalar), found.bits),
        })
    }
}
