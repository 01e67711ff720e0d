//! The attributes of parameters that change a result: `noalias` and `byval`.

use super::stream::{Fields, Scope, Stream, expected, lookup, spells};
use crate::error::Result;
use hashbrown::HashMap;

/// What one group says of one parameter.
#[derive(Clone, Copy, Default)]
pub struct Group {
    pub param: usize,
    pub no_alias: bool,
    /// With the index of its type, which old bitcode leaves to the pointer.
    pub by_value: Option<Option<u64>>,
}

#[derive(Default)]
pub struct Attributes {
    groups: HashMap<u64, Group>,
    lists: Vec<Vec<Group>>,
}

impl Attributes {
    pub fn read_groups(&mut self, stream: &mut Stream, scope: Scope<'_>) -> Result<()> {
        stream.records(scope, |_, record| {
            let mut fields = Fields(&record.values);
            // Position 0 is the result, and the greatest is the function itself.
            if let [id, position @ 1..0xffff_ffff] = fields.take("a group's id and position")? {
                let group = group(position as usize - 1, fields)?;
                if group.no_alias || group.by_value.is_some() {
                    self.groups.insert(id, group);
                }
            }
            Ok(())
        })
    }

    pub fn read_lists(&mut self, stream: &mut Stream, scope: Scope<'_>) -> Result<()> {
        stream.records(scope, |_, record| {
            self.lists
                .push(record.values.iter().filter_map(|id| self.groups.get(id)).copied().collect());
            Ok(())
        })
    }

    /// The list that a function names, counted from 1.
    pub fn list(&self, number: u64) -> Result<&[Group]> {
        let Some(index) = number.checked_sub(1) else { return Ok(&[]) };
        Ok(lookup(&self.lists, index, "attribute lists")?)
    }
}

fn group(param: usize, mut fields: Fields<'_>) -> Result<Group> {
    const BY_VALUE: u64 = 3;
    const NO_ALIAS: u64 = 9;
    let mut group = Group { param, ..Group::default() };
    while let Some(form) = fields.optional() {
        // A string, without or with a value.
        if let 3 | 4 = form {
            group.no_alias |= spells(string(&mut fields), "air-buffer-no-alias");
            if form == 4 {
                string(&mut fields);
            }
            continue;
        }
        let key = fields.next("an attribute")?;
        let value = match form {
            0 | 5 => None,
            // An integer or a type.
            1 | 6 => Some(fields.next("an attribute's value")?),
            // One range of integers, or a list of them.
            7 | 8 => {
                let count = if form == 8 { fields.next("a count")? } else { 1 };
                if fields.next("a width")? > 64 {
                    return Err(expected("a range of at most 64 bits"));
                }
                (0..count).try_for_each(|_| fields.take::<2>("a range").map(drop))?;
                None
            }
            _ => return Err(expected(format!("a form of attribute of 0 to 8, not {form}"))),
        };
        group.no_alias |= key == NO_ALIAS;
        if key == BY_VALUE {
            group.by_value = Some(value);
        }
    }
    Ok(group)
}

fn string<'r>(fields: &mut Fields<'r>) -> &'r [u64] {
    let length = fields.0.iter().position(|&byte| byte == 0).unwrap_or(fields.0.len());
    let (text, rest) = fields.0.split_at(length);
    fields.0 = rest.get(1..).unwrap_or_default();
    text
}
