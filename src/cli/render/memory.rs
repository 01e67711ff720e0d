//! The options of `render` that give each stage its buffers, textures, samplers and attributes.

use crate::cli::attributes;
use crate::cli::data::Data;
use crate::cli::launch::{self, Function, Memory, Prepared};
use crate::cli::settings::pair;
use crate::engines::launch::blueprint::TextOr;
use crate::engines::launch::format::Format;
use crate::engines::launch::job::Job;
use crate::engines::launch::names::{Names, split_offset};
use crate::engines::launch::npy::Declared;
use crate::engines::launch::{Attribute, Draw, Launch, words};
use crate::interface::{BUFFERS, Pipeline, VertexLayout};
use crate::{Reflection, Stage};
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::path::Path;

/// An attribute that comes with its own values gets a buffer of its own, numbered from here by the
/// attribute's index.
const OWN_BUFFERS: u32 = 1 << 20;

#[derive(clap::Args)]
#[command(next_help_heading = "Memory")]
#[group(id = "memory")]
pub struct Args {
    #[command(flatten)]
    given: Memory,
    /// An attribute as 32-bit DATA, or FORMAT[,buffer=N][,offset=N][,stride=N][,instance][:DATA]
    #[arg(long, value_name = "N=LAYOUT", value_parser = pair)]
    attribute: Vec<(String, String)>,
    /// The length of a threadgroup argument of an object, a mesh or a tile function
    #[arg(long, value_name = "N=BYTES", value_parser = launch::length)]
    threadgroup_memory: Vec<(String, u32)>,
}

/// A function that takes memory. The first ones are the stages of the draw, which may be absent.
pub struct Taker<'a> {
    /// What a key starts with that is meant for no other kind of function.
    pub prefix: &'static str,
    pub reflection: Option<&'a Reflection>,
    pub function: Option<Function<'a>>,
}

/// The memory of each [`Taker`].
pub struct Memories {
    prefixes: Vec<&'static str>,
    prepared: Vec<Prepared>,
    /// How many of them are stages of the first draw.
    drawn: usize,
}

/// The functions that a key starts by naming, if it does, and the rest of the key.
fn split_prefix<'k>(prefixes: &[&str], key: &'k str) -> (Vec<usize>, &'k str) {
    let (first, rest) = key.split_once('.').unwrap_or_default();
    let named: Vec<_> = (0..prefixes.len()).filter(|&it| prefixes[it] == first).collect();
    let rest = if named.is_empty() { key } else { rest };
    (named, rest)
}

impl Memories {
    pub fn launch(&self, taker: usize) -> Launch {
        self.prepared[taker].launch.clone()
    }

    /// Asks the functions that a key names, or else all of them, from the last to the first.
    pub fn ask<T>(&self, key: &str, ask: impl Fn(&Prepared, &str) -> Result<T>) -> Result<T> {
        let (mut takers, key) = split_prefix(&self.prefixes, key);
        if takers.is_empty() {
            takers.extend(0..self.prepared.len());
        }
        let answers = takers.into_iter().rev().map(|taker| ask(&self.prepared[taker], key));
        let answer =
            answers.reduce(|later, earlier| later.or_else(|error| earlier.map_err(|_| error)));
        answer.expect("a draw has stages")
    }
}

fn has_buffer(names: &Names, key: &str) -> bool {
    names.buffer(key).is_ok_and(|index| names.at(index).is_some())
}

/// The same, or whether it has the buffer that a path starts at.
fn has_path(names: &Names, key: &str) -> bool {
    has_buffer(names, key) || has_buffer(names, key.split(['.', '+']).next().unwrap_or_default())
}

impl Args {
    /// The memory of each function. The first `drawn` of them are the stages of one draw.
    pub fn prepare(&self, takers: &[Taker<'_>], drawn: usize) -> Result<Memories> {
        let names =
            takers.iter().map(|it| it.reflection.map(Names::of_reflection).unwrap_or_default());
        let mut names: Vec<_> = names.collect();
        let prefixes: Vec<_> = takers.iter().map(|it| it.prefix).collect();
        let last = takers.iter().rposition(|it| it.reflection.is_some()).unwrap_or(0);
        let mut jobs = vec![Job::default(); takers.len()];
        // An index that no stage has may be for attributes or pointers. Such a name goes to the last
        // stage, whose error lists the names that it has.
        let stages_of = |key: &str, has: Vec<bool>| match split_prefix(&prefixes, key).0 {
            named if !named.is_empty() => named,
            _ if has.contains(&true) => (0..has.len()).filter(|&stage| has[stage]).collect(),
            _ if key.parse::<u32>().is_ok() => (0..has.len()).collect(),
            _ => vec![last],
        };
        let bare = |key: &str| split_prefix(&prefixes, key).1.to_owned();
        for (key, target) in &self.given.pointer {
            for stage in stages_of(key, names.iter().map(|it| has_path(it, key)).collect()) {
                jobs[stage].pointers.insert(bare(key), target.clone());
                names[stage].admit(split_offset(target).0);
            }
        }
        type List = fn(&mut Job) -> &mut BTreeMap<String, String>;
        type Has = fn(&Names, &str) -> bool;
        let kinds: [(_, List, Has); 5] = [
            (&self.given.buffer, |job| &mut job.buffers, has_path),
            (&self.given.function_table, |job| &mut job.function_tables, has_path),
            (&self.given.same_buffer, |job| &mut job.same_buffers, has_buffer),
            (&self.given.texture, |job| &mut job.textures, |names, key| names.texture(key).is_ok()),
            (&self.given.sampler, |job| &mut job.samplers, |names, key| names.sampler(key).is_ok()),
        ];
        for (given, list, has) in kinds {
            for (key, data) in given {
                for stage in stages_of(key, names.iter().map(|names| has(names, key)).collect()) {
                    let earlier = list(&mut jobs[stage]).insert(bare(key), data.clone());
                    ensure!(earlier.is_none(), "`{key}` is given twice");
                }
            }
        }
        for (key, text) in &self.given.structure {
            for stage in stages_of(key, names.iter().map(|it| has_path(it, key)).collect()) {
                let earlier = jobs[stage].structures.insert(bare(key), TextOr::Text(text.clone()));
                ensure!(earlier.is_none(), "`{key}` is given twice");
            }
        }
        for (key, bytes) in &self.threadgroup_memory {
            let has = Vec::from_iter(names.iter().map(|it| it.has_threadgroup(&bare(key))));
            let mut stages = stages_of(key, has.clone());
            stages.retain(|&stage| has[stage]);
            ensure!(!stages.is_empty(), "no function has a threadgroup argument `{key}`");
            for stage in stages {
                let earlier = jobs[stage].threadgroup_memory.insert(bare(key), *bytes);
                ensure!(earlier.is_none(), "`{key}` is given twice");
            }
        }
        let prepared = takers.iter().zip(&jobs).zip(names);
        let prepared = prepared.map(|((taker, job), names)| {
            launch::Args::default().prepare(job, names, taker.function)
        });
        Ok(Memories { prepared: prepared.collect::<Result<_>>()?, prefixes, drawn })
    }

    /// Keeps the memory that a function has left, and shows its changes to the steps after it.
    pub fn keep(&self, memories: &mut Memories, taker: usize, after: Launch) {
        let (earlier, later) = memories.prepared.split_at_mut(memories.drawn.max(taker + 1));
        for next in later {
            for (key, _) in self.given.buffer.iter().chain(&self.given.texture) {
                next.follow(key, &earlier[taker], &after);
            }
        }
        earlier[taker].launch = after;
    }

    /// Gives the draw its attributes.
    pub fn lay_out(&self, declared: &Pipeline, draw: &mut Draw) -> Result<()> {
        for (key, layout) in &self.attribute {
            let port = attributes::find(declared, key)?;
            let own = OWN_BUFFERS.saturating_add(port.location);
            let mut read = || {
                let (words, data) = words::split(layout);
                let data = data.map(|data| Data::read(data, Path::new(""))).transpose()?;
                // An array with a row for each vertex says how many channels there are.
                let row = match data.as_ref().and_then(Data::shape) {
                    Some(&[_, .., row @ 1..=4]) => Some(row),
                    _ => None,
                };
                let channels = row.map_or(port.components, |row| row as u32);
                let usual = Attribute::new(Format::wide(port.numeric, channels), own);
                let attribute = words::attribute(words, usual)?;
                let Attribute { format, stride, buffer, .. } = attribute;
                ensure!(data.is_some() == (buffer == own), "expected either `buffer=N` or DATA");
                if let Some(row) = row.filter(|_| stride as usize == format.bytes()) {
                    let channels = format.order().len();
                    ensure!(
                        row == channels,
                        "the array has rows of {row}, and `{format}` takes {channels}"
                    );
                }
                if let Some(data) = data {
                    let data = data.convert(|| Declared::of_format(format))?;
                    draw.vertex.buffers.insert(own, data.bytes);
                }
                Ok(attribute)
            };
            let attribute = read().with_context(|| format!("attribute `{key}`"))?;
            ensure!(
                draw.attributes.insert(port.location, attribute).is_none(),
                "attribute `{key}` is given twice"
            );
        }
        Ok(())
    }
}

/// The vertex layout for the attributes of a draw of patches. The function reads them as it reads its
/// buffers, so those that came with their own values move to the slots that are free.
pub fn patch_layout(declared: &Pipeline, draw: &mut Draw) -> Result<VertexLayout> {
    let function = declared.reflection.stage(Stage::TessellationEvaluation);
    let buffers = function.iter().flat_map(|it| &it.descriptors).filter(|it| it.kind.is_buffer());
    let is_attribute =
        |slot: &u32| attributes::of_patches(declared).any(|it| it.buffer == Some(*slot));
    let mut taken =
        Vec::from_iter(buffers.filter_map(|it| it.index).filter(|it| !is_attribute(it)));
    taken.extend(draw.vertex.buffers.keys().chain(draw.vertex.same_buffers.keys()));
    taken
        .extend(draw.vertex.structures.keys().chain(draw.attributes.values().map(|it| &it.buffer)));
    let mut free = (0..BUFFERS).rev().filter(|slot| !taken.contains(slot));
    let mut layout = VertexLayout::default();
    for (&index, attribute) in &mut draw.attributes {
        let own = OWN_BUFFERS.saturating_add(index);
        if let Some(bytes) = draw.vertex.buffers.remove(&own) {
            attribute.buffer = free.next().with_context(|| {
                format!("all {BUFFERS} buffers are taken, so attribute {index} must share one")
            })?;
            draw.vertex.buffers.insert(attribute.buffer, bytes);
        }
        attributes::add(&mut layout, declared, (index, &index.to_string()), *attribute)?;
    }
    Ok(layout)
}
