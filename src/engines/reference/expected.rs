//! What every conforming device must leave in a launch's buffers, and where a result departs from it.

use super::cell::{ADDRESS, Cell};
use super::code::Code;
use super::images::planes::Plane;
use super::images::texels::widen;
use super::machine::Machine;
use super::objects::{ByteState, gather};
use super::schedule::Schedule;
use super::start::{Settings, StepLimit};
use crate::air::EntryPoint;
use crate::api::library::{Library, contain};
use crate::engines::launch::{ADDRESS_BYTES, Draw, Launch};
use crate::error::{Error, Result};
use crate::interface::{Log, Options};
use crate::ir::{Module, mask};
use crate::read::Detail;
use std::collections::BTreeMap;
use std::fmt;

/// A scalar that a run left in a buffer.
#[derive(Clone, Copy, Debug)]
pub struct Written {
    pub buffer: u32,
    pub offset: usize,
    pub size: usize,
    pub cell: Cell,
}

impl Written {
    pub fn width(&self) -> u32 {
        8 * self.size as u32
    }

    pub fn place(&self) -> (u32, usize) {
        (self.buffer, self.offset)
    }
}

/// A scalar that a device got wrong. It prints as its place and both values.
#[derive(Clone, Debug)]
pub struct Difference {
    /// Where it lies, in words.
    pub(crate) place: String,
    pub(crate) width: u32,
    pub(crate) expected: Cell,
    pub(crate) found: u64,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { place, width, expected, found } = self;
        let digits = *width as usize / 4;
        let show = |bits: u64| match expected.format {
            Some(format) => format!("{:?} (0x{bits:0digits$x})", format.decode(bits) as f32),
            None => format!("0x{bits:0digits$x}"),
        };
        write!(f, "{place}: Vulkan has {}, the reference {}", show(*found), show(expected.bits))?;
        match (expected.error, expected.unknown) {
            (0.0, 0) => Ok(()),
            (error, 0) => write!(f, " within {error:.1e}"),
            (_, unknown) => write!(f, " but for the bits 0x{unknown:x}"),
        }
    }
}

impl Machine<'_> {
    /// The scalars that the buffers have been given by the shader, in the order of their places.
    pub fn written(&self) -> Vec<Written> {
        let mut all = Vec::new();
        for (buffer, bytes) in self.buffers() {
            let mut offset = 0;
            while let Some(skipped) = bytes[offset..].iter().position(|byte| byte.is_written()) {
                offset += skipped;
                let format = bytes[offset].format;
                let later = bytes[offset + 1..].iter().take(7);
                let size = 1 + later
                    .take_while(|b| b.state == ByteState::Later && b.format == format)
                    .count();
                let cell = gather(&bytes[offset..offset + size], 8 * size as u32);
                all.push(Written { buffer, offset, size, cell });
                offset += size;
            }
        }
        all.sort_by_key(Written::place);
        all
    }
}

/// Whether two runs left the same values in the same places, as far as either is sure of them.
pub fn agree(one: &[Written], other: &[Written]) -> bool {
    let same = |(a, b): (&Written, &Written)| {
        (a.place(), a.size) == (b.place(), b.size) && a.cell.allows(a.width(), b.cell.bits)
    };
    one.len() == other.len() && one.iter().zip(other).all(same)
}

/// A launch with each texture as a buffer too.
fn with_planes(launch: &Launch) -> Launch {
    let planes =
        launch.textures.iter().map(|(&index, it)| (Plane::Texture(index).buffer(), widen(it)));
    let mut launch = launch.clone();
    launch.buffers.extend(planes);
    launch
}

/// The outcome of a launch that Metal defines: see [`Library::expect`].
pub struct Expected {
    /// The launch before it ran.
    launch: Launch,
    pub(crate) written: Vec<Written>,
    names: BTreeMap<u32, String>,
    warnings: Vec<Error>,
    order_matters: bool,
}

impl fmt::Debug for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Expected").field("written", &self.written()).finish_non_exhaustive()
    }
}

impl Library<'_> {
    /// Runs the kernel of this name on the reference engine, to learn what every conforming device
    /// must leave in the launch's buffers and textures. Floats may be as far off as Metal allows.
    ///
    /// # Errors
    /// As [`Self::interpret`], and if the result rests on something that Metal leaves undefined.
    pub fn expect(&self, name: &str, options: &Options, launch: &Launch) -> Result<Expected> {
        let entry = self.find(Some(name))?;
        let (module, listed) = self.load(entry, Detail::Full, options)?;
        let locate = |error| self.locate_linked(entry, options, error);
        let expected = contain(|| {
            let kernel = listed.read(&module)?;
            Expected::of(&module, &kernel, options, launch, None, StepLimit::default())
        });
        let expected = expected.map_err(locate)?;
        Ok(Expected { warnings: expected.warnings.into_iter().map(locate).collect(), ..expected })
    }
}

impl Expected {
    /// What to tell of a launch where [`Self::order_matters`].
    #[cfg(feature = "cli")]
    pub(crate) const ORDER_MATTERS: &str = "the result depends on the order of the threads";

    /// Runs a function as [`Machine::launch`] does, and fails if a conforming device could leave
    /// other results than it allows. After a draw, the results to compare must hold the planes of
    /// its targets or outputs as buffers.
    pub(crate) fn of(
        module: &Module,
        entry: &EntryPoint,
        options: &Options,
        launch: &Launch,
        draw: Option<&Draw>,
        step_limit: StepLimit,
    ) -> Result<Self> {
        let code = Code::new(module, entry, options)?;
        let run = |schedule, steps| {
            let settings =
                Settings { strict: true, schedule, steps, step_limit, ..Settings::default() };
            let mut machine = Machine::new(&code, options, settings)?;
            machine.launch(launch, draw)?;
            let mut launch = with_planes(launch);
            // The records of a log may come in any order.
            launch.buffers.retain(|&index, _| !(options.logging && index == Log::BUFFER));
            for (plane, bytes) in machine.buffers().filter(|&(index, _)| index >= Plane::FIRST) {
                launch
                    .buffers
                    .entry(plane)
                    .or_insert_with(|| bytes.iter().map(|it| it.value).collect());
            }
            let names =
                machine.buffer_names().map(|(index, name)| (index, name.to_owned())).collect();
            let warnings = machine.report.warnings().cloned().collect();
            let written = machine.written();
            let expected = Self { launch, written, names, warnings, order_matters: false };
            Ok::<_, Error>((expected, machine.report, machine.steps))
        };
        let (forward, report, work) = run(Schedule::default(), u64::MAX)?;
        if !report.has_other_orders() {
            return Ok(forward);
        }
        let (mut expected, ..) = run(Schedule::REVERSED, u64::MAX)?;
        // Lanes that run apart take more steps, and may never end or may race where the shader
        // counts on their running in step. Such a run shows nothing.
        let others = Schedule::others().filter_map(|it| run(it, work.saturating_mul(16)).ok());
        let mut results = others.map(|(other, ..)| other.written);
        let differs = |written: &[Written]| !agree(&expected.written, written);
        expected.order_matters = differs(&forward.written) || results.any(|it| differs(&it));
        if expected.order_matters && report.orders_candidates {
            let cause = "a ray has several candidates, which a device may offer in any order";
            expected.warnings.push(Error::usage(cause));
        }
        Ok(expected)
    }

    /// How many scalars the launch writes.
    pub fn written(&self) -> usize {
        self.written.len()
    }

    /// Whether another order of the threads, or of a ray's candidates, gives another result. Nothing is
    /// compared then.
    pub fn order_matters(&self) -> bool {
        self.order_matters
    }

    /// A warning for each kind of doubtful thing that the kernel did.
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }

    /// How many of the scalars written a device may give any value.
    pub fn open(&self) -> usize {
        let is_open = |it: &&Written| {
            it.cell.taint & ADDRESS != 0 || it.cell.plain(it.width()).unknown == mask(it.width())
        };
        self.written.iter().filter(is_open).count()
    }

    /// Compares every byte of every buffer and texture with the same launch after a device has run it.
    /// One that `after` lacks, or has with another length, is left out.
    pub fn differences(&self, after: &Launch) -> Vec<Difference> {
        let (mut differences, after) = (Vec::new(), with_planes(after));
        for (&buffer, before) in self.launch.buffers.iter().filter(|_| !self.order_matters) {
            let Some(found) = after.buffers.get(&buffer).filter(|it| it.len() == before.len())
            else {
                continue;
            };
            let mut judge = |offset: usize, size: usize, expected: Cell, remark: &str| {
                let (width, bytes) = (8 * size as u32, found[offset..offset + size].iter());
                let found = bytes.rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                if expected.taint & ADDRESS == 0 && !expected.allows(width, found) {
                    let name = self.names.get(&buffer).map_or("a texture", String::as_str);
                    let place = format!("offset {offset} of {name}{remark}");
                    differences.push(Difference { place, width, expected, found });
                }
            };
            let mut untouched = vec![true; before.len()];
            for pointer in self.launch.pointers.iter().filter(|pointer| pointer.buffer == buffer) {
                untouched[pointer.offset as usize..][..ADDRESS_BYTES].fill(false);
            }
            for it in self.written.iter().filter(|it| it.buffer == buffer) {
                untouched[it.offset..][..it.size].fill(false);
                judge(it.offset, it.size, it.cell, "");
            }
            for offset in (0..before.len()).filter(|&at| untouched[at] && found[at] != before[at]) {
                judge(offset, 1, Cell::exact(before[offset].into()), ", which nothing writes");
            }
        }
        differences
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stores an exact product, a fast exponential, an undefined word and a byte.
    const KERNEL: &str = r#"
        define void @k(ptr addrspace(1) %out) {
          %x = load float, ptr addrspace(1) %out
          %product = fmul float %x, 0x3FD5555560000000
          %power = call fast float @air.fast_exp.f32(float %x)
          %one = insertvalue { float, float, i32, i8 } { float 0.0, float 0.0, i32 undef, i8 7 }, float %product, 0
          %all = insertvalue { float, float, i32, i8 } %one, float %power, 1
          store { float, float, i32, i8 } %all, ptr addrspace(1) %out
          ret void
        }
        declare float @air.fast_exp.f32(float)
        !air.kernel = !{!0}
        !0 = !{ptr @k, !{}, !{!1}}
        !1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write"}"#;

    #[test]
    fn each_byte_is_held_to_what_its_operations_allow() {
        let library = Library::open(KERNEL.as_bytes()).unwrap();
        let holding = |words: [u32; 4]| {
            let mut launch = Launch::new([1; 3], [1; 3]);
            launch.buffers.insert(0, words.into_iter().flat_map(u32::to_le_bytes).collect());
            launch
        };
        let before = holding([1_f32.to_bits(), 0, 0, 0xaaaa_aaaa]);
        let expected = library.expect("k", &Options::default(), &before).unwrap();
        let wrong = |words| -> Vec<_> {
            expected.differences(&holding(words)).into_iter().map(|it| it.place).collect()
        };
        let (third, e) = ((1_f32 / 3.0).to_bits(), std::f32::consts::E.to_bits());
        // Metal allows a fast `exp(1)` five ulp.
        assert!(wrong([third, e + 5, 123, 0xaaaa_aa07]).is_empty());
        assert_eq!(wrong([third + 1, e, 0, 0xaaaa_aa07]), ["offset 0 of buffer 0"]);
        assert_eq!(wrong([third, e + 8, 0, 0xaaaa_aa07]), ["offset 4 of buffer 0"]);
        assert_eq!(wrong([third, e, 0, 0xaaaa_aa06]), ["offset 12 of buffer 0"]);
        assert_eq!(
            wrong([third, e, 0, 0xaaaa_0007]),
            ["offset 13 of buffer 0, which nothing writes"]
        );
    }
}
