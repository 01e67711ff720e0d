//! The functions that a host links to a shader, and how it fills the shader's function tables.

use super::rays::{RayPrimitive, RayRecord, filled};
use crate::air::rays::records::{COUNT, table};
use crate::error::{Error, Result};
use crate::ir::Module;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::{Arc, OnceLock};

/// Functions of another library that a shader may call: an `MTLDynamicLibrary`, or a part of an
/// `MTLLinkedFunctions`. Make one with [`Linked::all`] or [`Linked::functions`].
///
/// It has its own copy of their modules, which its clones share. Each module is read once, when a
/// translation first needs it.
#[derive(Clone)]
pub struct Linked {
    /// What messages call it.
    pub(crate) label: Arc<str>,
    pub(crate) units: Arc<[Unit]>,
}

/// One module of a [`Linked`].
pub(crate) struct Unit {
    pub bytes: Vec<u8>,
    pub is_text: bool,
    /// Its file, if it comes from an archive or a folder.
    pub member: Option<Arc<str>>,
    /// The SHA-256 of the bytes.
    pub digest: [u8; 32],
    /// The names of the visible functions that it offers.
    pub visible: Vec<String>,
    /// The same for intersection functions.
    pub intersections: Vec<String>,
    /// It offers each symbol that is not internal, as a dynamic library does.
    pub is_dynamic: bool,
    pub module: OnceLock<Result<Module>>,
}

impl fmt::Debug for Linked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Linked").field("label", &self.label).finish_non_exhaustive()
    }
}

/// A module's function tables, and the functions that they can hold.
///
/// A table is a buffer of 32-bit words: its length, and then the id of a function for each entry,
/// or 0 for none. [`Self::table`] makes one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Linking {
    /// The visible functions that were linked.
    pub functions: Vec<LinkedFunction>,
    /// The arguments that are tables.
    pub tables: Vec<FunctionTable>,
    /// The signatures of all the calls through pointers, for a table in an argument buffer.
    pub signatures: Vec<String>,
    /// The intersection functions that were linked, if the shader can call any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub intersection_functions: Vec<IntersectionFunction>,
}

/// An intersection function that a table can hold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct IntersectionFunction {
    /// Its name in Metal.
    pub name: String,
    /// What stands for it in a table.
    pub id: u32,
    /// What it tests. A candidate of the other kind is passed over.
    pub primitive: RayPrimitive,
    /// The buffers that it takes from the table.
    pub buffers: Vec<IntersectionBuffer>,
}

/// A buffer argument of an [`IntersectionFunction`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct IntersectionBuffer {
    /// Its name in Metal.
    pub name: String,
    /// The type that it points to.
    pub type_name: String,
    /// Its index among the table's buffers; absent if a function constant sets it.
    pub index: Option<u32>,
}

/// A visible function that a table can hold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LinkedFunction {
    /// Its name in Metal.
    pub name: String,
    /// What stands for it in a table.
    pub id: u32,
    /// Its type as LLVM spells it, such as `float (float, i32)`.
    pub signature: String,
}

/// An argument that is a function table, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FunctionTable {
    /// Its name in Metal.
    pub name: String,
    /// Its index among the buffers; absent if a function constant sets it.
    pub index: Option<u32>,
    /// The signatures of the calls that may go through it. With none, it can hold any function.
    pub signatures: Vec<String>,
    /// It holds intersection functions, and not visible ones.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_for_rays: bool,
}

impl Linking {
    /// In place of a name: the entry of `setOpaqueTriangleIntersectionFunction`, which accepts any triangle.
    pub const OPAQUE_TRIANGLE: &str = "opaque-triangle";

    /// The record of a table that holds these intersection functions, where `None` is an empty entry.
    /// `buffers` are the index and the device address of each buffer that is bound to the table.
    ///
    /// # Errors
    /// If a function was not linked, or an index is past Metal's last.
    pub fn intersection_table(
        &self,
        functions: &[Option<&str>],
        buffers: &[(u32, u64)],
    ) -> Result<Vec<u8>> {
        let linked = &self.intersection_functions;
        let mut ids: hashbrown::HashMap<_, _> =
            linked.iter().map(|it| (it.name.as_str(), it.id)).collect();
        ids.insert(Self::OPAQUE_TRIANGLE, table::OPAQUE_TRIANGLE);
        let id = |name| {
            ids.get(name).copied().ok_or_else(|| {
                let linked = quoted(linked.iter().map(|it| &it.name));
                Error::usage(format!(
                    "`{name}` is no intersection function that was linked; linked are: {linked}"
                ))
            })
        };
        let mut values = vec![(COUNT, functions.len() as u64)];
        for &(index, address) in buffers {
            if index >= table::BUFFER_COUNT {
                let last = table::BUFFER_COUNT - 1;
                return Err(Error::usage(format!(
                    "a table has no buffer {index}: the last is {last}"
                )));
            }
            values.push((table::buffer(index), address));
        }
        let mut bytes = filled(RayRecord::Table, &values);
        for function in functions {
            bytes.extend(function.map_or(Ok(0), id)?.to_le_bytes());
        }
        Ok(bytes)
    }

    /// The bytes of a table that holds these functions, where `None` is an empty entry. `key` is
    /// the table's index or name, or `None` for a table of visible functions in an argument buffer. A
    /// table of intersection functions gets no buffers: see [`Self::intersection_table`].
    ///
    /// # Errors
    /// If there is no such table, a function was not linked, or its signature does not fit.
    pub fn table(&self, key: Option<&str>, functions: &[Option<&str>]) -> Result<Vec<u8>> {
        let (table, signatures) = match key {
            Some(key) if self.find(key)?.is_for_rays => {
                return self.intersection_table(functions, &[]);
            }
            Some(key) => (format!("the table `{key}`"), &self.find(key)?.signatures),
            None => ("the table".into(), &self.signatures),
        };
        let by_name: hashbrown::HashMap<_, _> =
            self.functions.iter().map(|it| (it.name.as_str(), it)).collect();
        let id = |name: &str| {
            let Some(LinkedFunction { id, signature, .. }) = by_name.get(name) else {
                let linked = quoted(self.functions.iter().map(|it| &it.name));
                return Err(Error::usage(format!(
                    "`{name}` is no visible function that was linked, so {table} cannot hold it; \
                     linked are: {linked}"
                )));
            };
            if !signatures.is_empty() && !signatures.contains(signature) {
                return Err(Error::usage(format!(
                    "`{name}` has the type `{signature}`, and {table} is called as {}",
                    quoted(signatures.iter())
                )));
            }
            Ok(*id)
        };
        let mut bytes = (functions.len() as u32).to_le_bytes().to_vec();
        for function in functions {
            bytes.extend(function.map_or(Ok(0), id)?.to_le_bytes());
        }
        Ok(bytes)
    }

    fn find(&self, key: &str) -> Result<&FunctionTable> {
        let is_it = |it: &&FunctionTable| it.name == key || key.parse().map(Some) == Ok(it.index);
        self.tables.iter().find(is_it).ok_or_else(|| {
            let known = quoted(self.tables.iter().map(|it| &it.name));
            Error::usage(format!("`{key}` is no function table; the tables are: {known}"))
        })
    }
}

/// The first few of some names, for a message.
fn quoted<'n>(names: impl ExactSizeIterator<Item = &'n String>) -> String {
    const SHOWN: usize = 20;
    let more = names.len().saturating_sub(SHOWN);
    let mut shown = Vec::from_iter(names.take(SHOWN).map(|name| format!("`{name}`")));
    shown.extend((more > 0).then(|| format!("and {more} more")));
    if shown.is_empty() { "none".into() } else { shown.join(", ") }
}
