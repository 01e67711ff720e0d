//! A file of shaders, opened once and translated one function at a time.

use super::part::{Part, Purpose};
use super::patterns::{Pattern, no_such_entry, some_of};
use super::survey;
use crate::air::{self, Called, Listed};
use crate::error::{Error, Place, Result};
use crate::interface::{FileFacts, Linked, Linking, Options, Shader};
use crate::ir::Module;
use crate::passes::link;
use crate::passes::numbers::big_integers;
use crate::passes::stages::Interface;
use crate::read::Detail;
use crate::read::container::Entry;
use crate::read::source::Source;
use sha2::{Digest, Sha256};
use std::borrow::Cow;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};

/// Translates the one entry point of a file. [`Library`] takes files that have several.
///
/// # Errors
/// As [`Library::open`] and [`Library::translate`], and if there are several entry points.
///
/// ```
/// use metal2vulkan::{ErrorKind, Options};
///
/// let error = metal2vulkan::translate(b"kernel void f() {}", &Options::default()).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Usage);
/// assert!(error.message().contains("this is Metal source"));
/// ```
pub fn translate(bytes: &[u8], options: &Options) -> Result<Shader> {
    let library = Library::open(bytes)?;
    library.translate_entry(library.find(None)?, options)
}

/// The functions of a `.metallib`, a fat archive, a Mach-O file, an `.air` file or LLVM text.
///
/// It borrows the bytes and reads only the function asked for, so a mapped file costs what is
/// used of it. The one exception is a vertex, mesh or fragment function that is translated outside a
/// pipeline: the first reads the others once, so that their varyings fit. Any number of threads can
/// translate from one `Library`.
///
/// ```
/// use metal2vulkan::{Library, Options};
///
/// let bytes = std::fs::read("tests/data/pair.ll")?;
/// let (library, options) = (&Library::open(&bytes)?, &Options::default());
/// std::thread::scope(|scope| {
///     for entry in library.entries() {
///         scope.spawn(move || library.translate(&entry.name, options).unwrap());
///     }
/// });
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Library<'a> {
    parts: Vec<Part<'a>>,
    /// In the order of their parts.
    entries: Vec<Entry>,
}

/// Names the result of a translation without doing it. See [`Library::cache_key`].
///
/// It prints as 64 hexadecimal digits, which make a good file name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CacheKey(pub [u8; 32]);

impl fmt::Display for CacheKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl<'a> Library<'a> {
    /// Finds the functions in a file, whose kind comes from its content.
    ///
    /// # Errors
    /// If the file is damaged or holds no AIR. The message says what it is instead, where known.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        Self::of(Source::Memory(bytes), Purpose::Translating)
    }

    pub(crate) fn of(source: Source<'a>, purpose: Purpose) -> Result<Self> {
        let (part, entries) = contain(|| Part::list(source, purpose))?;
        Ok(Self::of_parts(vec![part], entries))
    }

    pub(super) fn of_parts(parts: Vec<Part<'a>>, entries: Vec<Entry>) -> Self {
        Self { parts, entries }
    }

    fn part(&self, entry: &Entry) -> &Part<'a> {
        &self.parts[entry.part]
    }

    /// The functions of the file that this one is in.
    fn beside(&self, entry: &Entry) -> &[Entry] {
        let start = |part| self.entries.partition_point(|it| it.part < part);
        &self.entries[start(entry.part)..start(entry.part + 1)]
    }

    /// Every function, in the order of the file.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The function of this name, or else those whose names match it as a pattern, in which `*`
    /// stands for any text.
    ///
    /// # Errors
    /// If there is none. The message lists the near names.
    ///
    /// ```
    /// # let library = metal2vulkan::Library::open(include_bytes!("../../tests/data/pair.ll"))?;
    /// assert_eq!(library.matching("*")?.len(), 2);
    /// assert_eq!(library.matching("r*e")?[0].name, "reverse");
    /// # Ok::<(), metal2vulkan::Error>(())
    /// ```
    pub fn matching(&self, pattern: &str) -> Result<Vec<&Entry>> {
        let is_chosen = self.chooser(Some(pattern))?;
        Ok(self.entries.iter().filter(|entry| is_chosen(entry)).collect())
    }

    /// A test for the functions that [`Self::matching`] gives. Without a pattern, all pass it.
    pub(crate) fn chooser(&self, pattern: Option<&str>) -> Result<impl Fn(&Entry) -> bool + use<>> {
        let pattern = pattern.map(|text| Pattern::among(text, self.names())).transpose()?;
        Ok(move |entry: &Entry| pattern.as_ref().is_none_or(|it| it.matches(&entry.name)))
    }

    /// The function of this name, or the only one that [matches](Self::matching) it as a pattern,
    /// or with `None` the only entry point. The error for a wrong name lists the near ones.
    pub fn find(&self, name: Option<&str>) -> Result<&Entry> {
        let mut found: Vec<_> =
            name.map_or_else(|| Ok(self.entries.iter().collect()), |it| self.matching(it))?;
        if name.is_none() && found.iter().any(|entry| !entry.stage.is_called()) {
            found.retain(|entry| !entry.stage.is_called());
        }
        let (count, names) = (found.len(), || some_of(found.iter().map(|it| it.name.as_str())));
        Err(Error::usage(match (name, &found[..]) {
            (_, []) => "this library has no functions".into(),
            (_, &[only]) => return Ok(only),
            (Some(name), &[first, ..]) if first.name == name => return Ok(first),
            (Some(name), _) => {
                format!("`{name}` matches {count} entry points, and one is needed: {}", names())
            }
            (None, _) => {
                format!("there are {count} entry points, so one must be named: {}", names())
            }
        }))
    }

    /// The function of this very name.
    pub(crate) fn named(&self, name: &str) -> Result<&Entry> {
        let found = self.entries.iter().find(|entry| entry.name == name);
        found.ok_or_else(|| no_such_entry(name, self.names()))
    }

    fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.entries.iter().map(|entry| entry.name.as_str())
    }

    /// Translates the function of this name. The same function and options always give the same
    /// words.
    ///
    /// # Errors
    /// If there is no such function, it is damaged, it needs what the compiler or the target lacks,
    /// it is past a limit, or [`Options::cancel`] ends the work. [`Error::kind`] tells which.
    pub fn translate(&self, name: &str, options: &Options) -> Result<Shader> {
        self.translate_entry(self.named(name)?, options)
    }

    /// Translates the function of this name for core WebGPU, whatever [`Options::target`] says.
    ///
    /// # Errors
    /// As [`Self::translate`], and if the function needs what WebGPU lacks.
    ///
    /// ```
    /// # let library = metal2vulkan::Library::open(include_bytes!("../../tests/data/pair.ll"))?;
    /// let wgsl = library.translate_to_wgsl("add", &Default::default())?;
    /// assert!(wgsl.text.contains("var<storage, read_write> values"));
    /// # Ok::<(), metal2vulkan::Error>(())
    /// ```
    #[cfg(feature = "wgsl")]
    pub fn translate_to_wgsl(&self, name: &str, options: &Options) -> Result<crate::Wgsl> {
        self.entry_to_wgsl(self.named(name)?, options)
    }

    #[cfg(feature = "wgsl")]
    pub(crate) fn entry_to_wgsl(&self, entry: &Entry, options: &Options) -> Result<crate::Wgsl> {
        use crate::interface::{Calls, RawModel, Target, Validator};
        // `naga` validates the text, and the words on the way to it are of no use to Vulkan.
        let mut options = Options {
            target: Target::web(),
            device: None,
            validator: Validator::Off,
            ..options.clone()
        };
        // A binding has one variable, and so one type.
        (options.tuning.raw, options.tuning.web) = (Some(RawModel::Words), true);
        // Only the entry point's body is fitted to WGSL.
        options.tuning.calls = Some(Calls::Inline);
        let shader = self.translate_entry(entry, &options)?;
        contain(|| crate::emit::wgsl::write(shader))
    }

    /// A key for a shader cache: a SHA-256 of this crate's source, the function's name and module,
    /// the options that decide the output, and the modules that they link. It is the same on every
    /// machine and in every run.
    /// It changes with a `.metallib`'s other functions only if they move this one's varyings.
    ///
    /// Function constants count by their values, however they are spelled or ordered, and only if
    /// the function declares them. A kernel is parsed only if the options give some.
    ///
    /// # Errors
    /// If there is no such function. With constants, also if it is damaged or a value does not fit.
    ///
    /// ```
    /// # use metal2vulkan::{Library, Options};
    /// # let library = Library::open(include_bytes!("../../tests/data/pair.ll"))?;
    /// let mut options = Options::default();
    /// let key = library.cache_key("add", &options)?;
    /// options.target.subgroup_size = 64;
    /// assert_ne!(library.cache_key("add", &options)?, key);
    /// # Ok::<(), metal2vulkan::Error>(())
    /// ```
    pub fn cache_key(&self, name: &str, options: &Options) -> Result<CacheKey> {
        let entry = self.named(name)?;
        let options = self.with_plain_constants(entry, options)?;
        let file = self.file_facts(entry, None, &options)?;
        let module = self.module_bytes(entry)?;
        let compiler = (env!("CARGO_PKG_VERSION"), env!("METAL2VULKAN_FINGERPRINT"));
        let linked = Vec::from_iter(options.linked.iter().flat_map(Linked::identity));
        let head = serde_json::to_vec(&(compiler, entry.own_name(), &options, file, linked))
            .map_err(|error| Error::internal(error.to_string()))?;
        Ok(CacheKey(Sha256::new().chain_update(head).chain_update(module).finalize().into()))
    }

    /// The options as a key takes them: each constant that has a value, by its place among the
    /// function's declarations, with the bits of its lanes.
    pub(crate) fn with_plain_constants(&self, entry: &Entry, options: &Options) -> Result<Options> {
        let mut plain = Options { constants: Vec::new(), ..options.clone() };
        if options.constants.is_empty() {
            return Ok(plain);
        }
        let (module, _) = self.load(entry, Detail::Lean, options)?;
        let declared = air::function_constants(&module).map_err(|it| self.locate(entry, it))?;
        for (place, constant) in declared.iter().enumerate() {
            let lanes = constant.value_in(&module, &options.constants)?;
            plain.constants.extend(lanes.map(|lanes| (place.to_string(), format!("{lanes:?}"))));
        }
        Ok(plain)
    }

    pub(crate) fn translate_entry(&self, entry: &Entry, options: &Options) -> Result<Shader> {
        options.proceed()?;
        let detail = if options.trace.is_empty() { Detail::Lean } else { Detail::Full };
        let (module, listed, linking) = self.load_linked(entry, detail, options)?;
        let file = self.file_facts(entry, Some((&module, listed)), options)?;
        let mut options = options.normalised();
        if file != FileFacts::default() {
            options.to_mut().file = file;
        }
        let mut shader = contain(|| crate::api::compile::compile(module, listed, &options))
            .map_err(|it| self.locate_linked(entry, &options, it))?;
        shader.reflection.linking = linking;
        Ok(shader)
    }

    /// How a function must declare its varyings to fit the file's other functions. `loaded` is the
    /// function, if it has been read.
    fn file_facts(
        &self,
        entry: &Entry,
        loaded: Option<(&Module, Listed)>,
        options: &Options,
    ) -> Result<FileFacts> {
        let Part { source, known } = self.part(entry);
        if !known.survey.concerns(entry, options) {
            return Ok(FileFacts::default());
        }
        contain(|| {
            // The functions of a bare module have all been read, so looking at one first saves nothing.
            let can_move = match loaded {
                Some((module, listed)) => {
                    survey::interface(module, listed).is_some_and(|it| it.can_move())
                }
                None if entry.module.len() == source.size() => true,
                None => self.interfaces(&[entry])?.iter().any(|it| it.1.can_move()),
            };
            match can_move || known.survey.has_meshes {
                true => {
                    known.survey.facts(self.beside(entry), entry, options, |it| self.interfaces(it))
                }
                false => Ok(FileFacts::default()),
            }
        })
    }

    /// The varyings of some entries that share a module. A damaged module has none.
    fn interfaces<'e>(&self, entries: &[&'e Entry]) -> Result<Vec<(&'e Entry, Interface)>> {
        let part = self.part(entries[0]);
        if let Some(shared) = &part.known.shared {
            return Ok(survey::interfaces(&shared.whole, entries));
        }
        let read = contain(|| {
            Ok(survey::interfaces(&part.read(&entries[0].module, Detail::Lean)?, entries))
        });
        // A file that can no longer be read is no damage to one function.
        read.or_else(|_| part.source.start(1).map(|_| Vec::new()))
    }

    /// The module of an entry point, as both engines take it: linked, and without integers of over
    /// 64 bits.
    pub(crate) fn load(
        &self,
        entry: &Entry,
        detail: Detail,
        options: &Options,
    ) -> Result<(Module, Listed)> {
        self.load_linked(entry, detail, options).map(|(module, listed, _)| (module, listed))
    }

    /// The same, with the description of its function tables.
    pub(crate) fn load_linked(
        &self,
        entry: &Entry,
        detail: Detail,
        options: &Options,
    ) -> Result<(Module, Listed, Option<Linking>)> {
        let (mut module, listed) = self.load_as_read(entry, detail)?;
        let own =
            if options.linked.is_empty() { Cow::default() } else { self.module_bytes(entry)? };
        let linking = contain(|| {
            big_integers::replace(&mut module)?;
            options.debug.time("link", || link::run(&mut module, listed, &options.linked, &own))
        });
        Ok((module, listed, linking.map_err(|it| self.locate_linked(entry, options, it))?))
    }

    /// Reads and verifies the module of an entry point.
    pub(crate) fn load_as_read(&self, entry: &Entry, detail: Detail) -> Result<(Module, Listed)> {
        let load = || {
            if entry.stage.is_called() {
                entry.stage.translated()?;
            }
            let module = self.part(entry).module(entry, detail)?;
            let mut all = air::entry_points(&module)?;
            all.retain(|listed| !listed.stage.is_called());
            let is_named =
                |listed: &&Listed| module.functions[listed.function].name == entry.own_name();
            // A library's table may rename the one function of a module.
            match all.iter().find(is_named).or(all.first().filter(|_| all.len() == 1)) {
                Some(&listed) => Ok((module, listed)),
                None => Err(undescribed(entry)),
            }
        };
        contain(load).map_err(|error| self.locate(entry, error))
    }

    /// Reads and verifies the module of a function that only others call.
    pub(crate) fn load_called(&self, entry: &Entry) -> Result<(Module, Called)> {
        let load = || {
            let module = self.part(entry).module(entry, Detail::Lean)?;
            Called::find(&module, entry.own_name(), entry.stage).map(|called| (module, called))
        };
        contain(load).map_err(|error| self.locate(entry, error))
    }

    /// The module of an entry point, as a file of its own.
    pub(crate) fn module_bytes(&self, entry: &Entry) -> Result<Cow<'a, [u8]>> {
        self.part(entry)
            .source
            .read(entry.module.clone())
            .map_err(|error| error.in_member(entry.member.clone()))
    }

    /// The same as LLVM text, with all that changes its translation.
    #[cfg(feature = "cli")]
    pub(crate) fn module_text(&self, entry: &Entry) -> Result<String> {
        contain(|| Ok(crate::ir::print(&self.part(entry).read(&entry.module, Detail::Lean)?)))
            .map_err(|error| self.locate(entry, error))
    }

    pub(crate) fn is_text(&self, entry: &Entry) -> bool {
        self.part(entry).known.is_text
    }

    /// The name by which the linker finds a function. One that has a module to itself may go by any.
    pub(crate) fn name_to_link<'e>(&self, entry: &'e Entry) -> &'e str {
        if self.part(entry).known.shared.is_some() { entry.own_name() } else { &entry.name }
    }

    /// As [`Self::locate`], for an error that may have arisen in a module that the options link.
    pub(crate) fn locate_linked(&self, entry: &Entry, options: &Options, error: Error) -> Error {
        self.locate(entry, link::locate(&options.linked, error))
    }

    /// Turns an offset in an entry point's module into a place in the file, and names the member.
    pub(crate) fn locate(&self, entry: &Entry, error: Error) -> Error {
        self.part(entry).locate(&entry.module, error).in_member(entry.member.clone())
    }
}

impl fmt::Debug for Library<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Library").field("entries", &self.entries).finish_non_exhaustive()
    }
}

/// The error for a function that a library's table lists and its module's metadata does not.
fn undescribed(entry: &Entry) -> Error {
    let name = &entry.name;
    Error::malformed(format!("expected metadata for the entry point `{name}` in this module"))
        .at(Place::Byte(0))
}

/// Runs `work`, and turns a panic into an internal error.
pub(crate) fn contain<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(Error::internal(format!("panic: {text}")))
    })
}
