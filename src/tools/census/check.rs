//! The checks, as a worker runs them on one function.

use super::record::Check;
use super::reproduction::Reproduction;
use super::{Outcome, Verdict, execute, tracer, wrapper};
use crate::api::library::contain;
use crate::engines::launch::job::Job;
use crate::engines::vulkan::Device;
use crate::interface::Topic;
use crate::{Entry, Error, Library, Linked, Options, Result, Stage, Validator};

/// What messages call the library of a function that is wrapped.
const OWN_LIBRARY: &str = "the function's library";
/// The call depth of the pipeline that a function is wrapped in, unless the options state one.
const WRAPPER_CALL_DEPTH: u32 = 8;

/// Makes the reproduction of a function's check, or of one launch, from its module.
pub type Reproducer = Box<dyn Fn(&[u8], &Entry, Option<&Job>) -> Reproduction>;

pub struct Checker {
    check: Check,
    options: Options,
    /// Present if the check needs one.
    device: Option<Device>,
    reproducer: Reproducer,
}

impl Checker {
    pub fn new(
        check: Check,
        mut options: Options,
        device: Option<Device>,
        reproducer: Reproducer,
    ) -> Self {
        if check == Check::Translate {
            options.validator = Validator::Off;
        }
        options.debug.topics.push(Topic::Module);
        Self { check, options, device, reproducer }
    }

    fn device(&self) -> Result<&Device> {
        self.device.as_ref().ok_or_else(|| Error::internal("this check was given no device"))
    }

    /// Checks a function. `announce` gets the line of each reproduction that a crash would leave.
    pub fn run(
        &self,
        library: &Library<'_>,
        entry: &Entry,
        mut announce: impl FnMut(&str),
    ) -> Verdict {
        let module = match library.module_bytes(entry) {
            Ok(module) => module,
            Err(error) => return error.into(),
        };
        let mut reproduce = |job: Option<&Job>| {
            let reproduction = (self.reproducer)(&module, entry, job);
            reproduction.folder.iter().for_each(|_| announce(&reproduction.line));
            reproduction
        };
        let mut last = reproduce(None);
        let checked = contain(|| match entry.stage.is_linkable() {
            true => self.check_wrapped(library, entry),
            false => self.check(library, entry, &self.options, |job| last = reproduce(Some(job))),
        });
        let mut verdict = checked.unwrap_or_else(Verdict::from);
        if verdict.status == Outcome::Mismatch || verdict.status.is_fault() && last.folder.is_some()
        {
            verdict.reason += &format!("\n{}", last.keep());
        }
        verdict
    }

    /// Checks an entry point that is made to call the function.
    fn check_wrapped(&self, library: &Library<'_>, entry: &Entry) -> Result<Verdict> {
        let (module, called) = library.load_called(entry)?;
        let text = match entry.stage {
            Stage::Intersection => tracer::source(&module, &called),
            _ => wrapper::source(&module, &called, library.name_to_link(entry)),
        };
        // The table holds no other intersection function.
        let is_beside = |it: &&Entry| {
            let is_rival = it.stage == Stage::Intersection && it.name != entry.name;
            it.module_key() == entry.module_key() && it.stage.is_linkable() && !is_rival
        };
        let beside = Vec::from_iter(library.entries().iter().filter(is_beside));
        let mut options = self.options.clone();
        options.max_call_depth.get_or_insert(WRAPPER_CALL_DEPTH);
        options.linked.push(Linked::of(OWN_LIBRARY, library, &beside)?);
        let wrapper = Library::open(text.as_bytes())?;
        let checked = self.check(&wrapper, wrapper.find(None)?, &options, |_| {});
        let mut verdict = checked.unwrap_or_else(Verdict::from);
        verdict.stitchable = called.stitchable;
        Ok(verdict)
    }

    fn check(
        &self,
        library: &Library<'_>,
        entry: &Entry,
        options: &Options,
        before_launch: impl FnMut(&Job),
    ) -> Result<Verdict> {
        let translate = || library.translate_entry(entry, options);
        match self.check {
            Check::Translate | Check::Validate => Ok(Verdict::of_module(&translate()?.words)),
            #[cfg(feature = "wgsl")]
            Check::Wgsl => {
                library.entry_to_wgsl(entry, options).map(|_| Verdict::new(Outcome::Pass, ""))
            }
            Check::Driver => {
                let shader = translate()?;
                self.device()?.create_pipeline(&shader)?;
                Ok(Verdict::of_module(&shader.words))
            }
            Check::Execute => {
                execute::check(library, entry, options, self.device()?, before_launch)
            }
        }
    }
}
