//! Translations that are kept on disk, so that a program's second start repeats none.

mod store;

use super::library::{CacheKey, Library};
use super::pipeline::RenderDescriptor;
use crate::emit;
use crate::error::Result;
use crate::interface::{Options, Pipeline, PipelineReflection, Reflection, Shader, Validator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use store::Store;

/// A folder of translated shaders and pipelines, and of what a driver has built from them.
///
/// Any number of threads and processes may share one. Whatever is wrong with the folder or with an
/// entry only costs time, since the result is then made again.
///
/// ```
/// use metal2vulkan::{DiskCache, Library, Options};
///
/// let folder = tempfile::tempdir()?;
/// let cache = DiskCache::new(folder.path().into());
/// let bytes = std::fs::read("tests/data/pair.ll")?;
/// let (library, options) = (Library::open(&bytes)?, Options::default());
/// let (translated, _) = cache.shader(&library, "add", &options)?;
/// let (restored, is_from_cache) = cache.shader(&library, "add", &options)?;
/// assert!(is_from_cache && restored.words == translated.words);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct DiskCache {
    pub(crate) store: Store,
}

/// The line of JSON that starts an entry. The words of its modules follow.
#[derive(Serialize, Deserialize)]
struct Head<R> {
    /// Whether the modules have passed the validator that is compiled in.
    is_validated: bool,
    /// The words of each module.
    lengths: Vec<usize>,
    reflection: R,
}

/// A translation that the cache can hold.
trait Cached: Sized {
    type Reflection: Serialize + DeserializeOwned;

    /// What sets its keys apart from those of other entries.
    const KIND: &str;

    fn parts(&self) -> (&[Vec<u32>], &Self::Reflection);

    /// Gives nothing unless the parts belong together, and pass the validator and the device's check.
    fn restored(
        modules: Vec<Vec<u32>>,
        reflection: Self::Reflection,
        validator: &Validator,
        options: &Options,
    ) -> Option<Self>;
}

impl DiskCache {
    /// A cache of about 1 GiB in this folder, which is made when there is something to keep.
    pub fn new(folder: PathBuf) -> Self {
        Self { store: Store::new(folder, 1 << 30) }
    }

    /// The same cache, with another limit in bytes.
    #[must_use]
    pub fn with_limit(mut self, bytes: u64) -> Self {
        self.store.limit = bytes;
        self
    }

    /// As [`Library::translate`]. Also tells whether the shader came from the cache.
    ///
    /// # Errors
    /// As [`Library::translate`].
    pub fn shader(
        &self,
        library: &Library<'_>,
        name: &str,
        options: &Options,
    ) -> Result<(Shader, bool)> {
        self.find_or(library.cache_key(name, options), options, || library.translate(name, options))
    }

    /// As [`RenderDescriptor::translate`]. Also tells whether the pipeline came from the cache.
    ///
    /// # Errors
    /// As [`RenderDescriptor::translate`].
    pub fn pipeline(
        &self,
        descriptor: &RenderDescriptor<'_>,
        options: &Options,
    ) -> Result<(Pipeline, bool)> {
        self.find_or(descriptor.cache_key(options), options, || descriptor.translate(options))
    }

    /// Every error is that of `translate`, so it reads the same with a cache as without.
    fn find_or<T: Cached>(
        &self,
        key: Result<CacheKey>,
        options: &Options,
        translate: impl FnOnce() -> Result<T>,
    ) -> Result<(T, bool)> {
        let Ok(CacheKey(key)) = options.proceed().and(key) else {
            return Ok((translate()?, false));
        };
        let entry = self.store.entry(&[T::KIND.as_bytes(), &key]);
        let validates = options.validator == Validator::BuiltIn && cfg!(feature = "validate");
        if let Some((head, modules)) = entry.read().as_deref().and_then(decode) {
            // Another program may have changed since it last ran, so its verdict is never kept.
            let is_done = validates && head.is_validated;
            let validator = if is_done { &Validator::Off } else { &options.validator };
            if let Some(found) = T::restored(modules, head.reflection, validator, options) {
                if validates && !head.is_validated {
                    entry.write(&encode(&found, true));
                }
                return Ok((found, true));
            }
        }
        let made = translate()?;
        entry.write(&encode(&made, validates));
        Ok((made, false))
    }
}

fn encode(translation: &impl Cached, is_validated: bool) -> Vec<u8> {
    let (modules, reflection) = translation.parts();
    let head = Head { is_validated, lengths: modules.iter().map(Vec::len).collect(), reflection };
    let mut bytes = serde_json::to_vec(&head).expect("reflection has only strings as keys");
    bytes.push(b'\n');
    bytes.extend(modules.iter().flatten().flat_map(|word| word.to_le_bytes()));
    bytes
}

fn decode<R: DeserializeOwned>(bytes: &[u8]) -> Option<(Head<R>, Vec<Vec<u32>>)> {
    let end = memchr::memchr(b'\n', bytes)?;
    let head: Head<R> = serde_json::from_slice(&bytes[..end]).ok()?;
    let (mut words, _) = bytes[end + 1..].as_chunks();
    let module = |&length: &usize| {
        Some(words.split_off(..length)?.iter().map(|&it| u32::from_le_bytes(it)).collect())
    };
    let modules = head.lengths.iter().map(module).collect::<Option<_>>()?;
    Some((head, modules))
}

impl Cached for Shader {
    type Reflection = Reflection;

    const KIND: &str = "shader";

    fn parts(&self) -> (&[Vec<u32>], &Reflection) {
        (std::slice::from_ref(&self.words), &self.reflection)
    }

    fn restored(
        mut modules: Vec<Vec<u32>>,
        reflection: Reflection,
        validator: &Validator,
        options: &Options,
    ) -> Option<Self> {
        options.device.iter().try_for_each(|device| device.check(&reflection)).ok()?;
        validated(modules.pop()?, reflection, validator)
    }
}

fn validated(words: Vec<u32>, reflection: Reflection, validator: &Validator) -> Option<Shader> {
    let shader = Shader::restore(words, reflection).ok()?;
    emit::validate(&shader, validator).ok().map(|()| shader)
}

impl Cached for Pipeline {
    type Reflection = PipelineReflection;

    const KIND: &str = "pipeline";

    fn parts(&self) -> (&[Vec<u32>], &PipelineReflection) {
        (&self.modules, &self.reflection)
    }

    fn restored(
        modules: Vec<Vec<u32>>,
        reflection: PipelineReflection,
        validator: &Validator,
        options: &Options,
    ) -> Option<Self> {
        (modules.len() == reflection.stages.len()).then_some(())?;
        options.device.iter().try_for_each(|device| device.check_pipeline(&reflection)).ok()?;
        let stages = modules
            .into_iter()
            .zip(&reflection.stages)
            .map(|(words, stage)| validated(words, stage.clone(), validator).map(|it| it.words));
        Some(Self { modules: stages.collect::<Option<_>>()?, reflection })
    }
}
