//! How to translate, and how to stop.

use crate::error::{M2vError, attempt, usage};
use crate::{give, required, text};
use metal2vulkan::{Cancel, Options, Target};
use serde_json::Value;
use std::ffi::c_char;
use std::time::Duration;

/// The settings of a translation.
pub struct M2vOptions(pub Options);

/// A switch that ends translations early.
pub struct M2vCancel(pub Cancel);

/// Makes the default options for the target "desktop" or "portable".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn m2v_options_new(
    target: *const c_char,
    options: *mut *mut M2vOptions,
) -> Option<Box<M2vError>> {
    attempt(|| {
        let mut new = Options::default();
        new.target = match unsafe { text(target, "target") }? {
            "desktop" => Target::desktop(),
            "portable" => Target::portable(),
            other => {
                return Err(usage(&format!("expected `desktop` or `portable`, not `{other}`")));
            }
        };
        unsafe { give(options, M2vOptions(new), "options") }
    })
}

/// Folds a function constant, given by index or name: ("3", "true"), ("size", "4,2").
#[unsafe(no_mangle)]
pub unsafe extern "C" fn m2v_options_set_constant(
    options: Option<&mut M2vOptions>,
    key: *const c_char,
    value: *const c_char,
) -> Option<Box<M2vError>> {
    attempt(|| {
        let (key, value) = unsafe { (text(key, "key")?, text(value, "value")?) };
        let constants = &mut required(options, "options")?.0.constants;
        constants.retain(|(old, _)| old != key);
        constants.push((key.into(), value.into()));
        Ok(())
    })
}

/// Changes the fields that a JSON object names, which are those of `Options` in the Rust API:
/// {"target": {"subgroup_size": 64}, "bindings": {"textures": 64}, "flip_y": true}
#[unsafe(no_mangle)]
pub unsafe extern "C" fn m2v_options_set(
    options: Option<&mut M2vOptions>,
    json: *const c_char,
) -> Option<Box<M2vError>> {
    attempt(|| {
        let (options, json) = (required(options, "options")?, unsafe { text(json, "json") }?);
        let change = || {
            let mut fields = serde_json::to_value(&options.0)?;
            merge(&mut fields, Value::Object(serde_json::from_str(json)?));
            serde_json::from_value(fields)
        };
        options.0 = change().map_err(|error| usage(&format!("in the options: {error}")))?;
        Ok(())
    })
}

fn merge(old: &mut Value, new: Value) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, value) in new {
                merge(old.entry(key).or_insert(Value::Null), value);
            }
        }
        (old, new) => *old = new,
    }
}

/// Frees options.
#[unsafe(no_mangle)]
pub extern "C" fn m2v_options_free(options: Option<Box<M2vOptions>>) {
    drop(options);
}

/// Makes a switch that throws itself this many milliseconds from now, or with 0 never.
#[unsafe(no_mangle)]
pub extern "C" fn m2v_cancel_new(milliseconds: u64) -> Box<M2vCancel> {
    Box::new(M2vCancel(match milliseconds {
        0 => Cancel::new(),
        _ => Cancel::after(Duration::from_millis(milliseconds)),
    }))
}

/// Throws the switch, from any thread. Each translation that has it ends before its next pass.
#[unsafe(no_mangle)]
pub extern "C" fn m2v_cancel_request(cancel: Option<&M2vCancel>) {
    if let Some(M2vCancel(cancel)) = cancel {
        cancel.cancel();
    }
}

/// Frees a switch.
#[unsafe(no_mangle)]
pub extern "C" fn m2v_cancel_free(cancel: Option<Box<M2vCancel>>) {
    drop(cancel);
}
