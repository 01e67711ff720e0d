//! What the Rust API promises a host, beyond its examples.

use super::make::*;
use metal2vulkan::*;
use std::thread;
use std::time::Duration;

const _: () = {
    const fn shared<T: Send + Sync>() {}
    shared::<(Library<'_>, Options, Shader, Error, Cancel, CacheKey, Dispatch)>();
};

#[test]
fn threads_share_a_library() {
    let module = bitcode(PAIR);
    for file in [PAIR.into(), metallib(&[("add", &module), ("reverse", &module)])] {
        let library = &Library::open(&file).unwrap();
        thread::scope(|scope| {
            for name in ["add", "reverse"].repeat(4) {
                let check = move || {
                    let shader = library.translate(name, &unvalidated()).unwrap();
                    assert_eq!(shader.words, words(PAIR.as_bytes(), name));
                };
                thread::Builder::new().stack_size(1 << 20).spawn_scoped(scope, check).unwrap();
            }
        });
    }
}

#[test]
fn a_wrong_name_lists_the_near_ones() {
    let error =
        Library::open(PAIR.as_bytes()).unwrap().translate("Revers", &unvalidated()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Usage);
    assert_eq!(error.message(), "there is no entry point `Revers`; the nearest: `reverse`, `add`");
}

#[test]
fn a_deadline_ends_only_late_work() {
    let (library, mut options) = (Library::open(PAIR.as_bytes()).unwrap(), unvalidated());
    options.cancel = Some(Cancel::after(Duration::ZERO));
    assert_eq!(library.translate("add", &options).unwrap_err().kind(), ErrorKind::Cancelled);
    options.cancel = Some(Cancel::after(Duration::MAX));
    assert_eq!(library.translate("add", &options).unwrap().words, words(PAIR.as_bytes(), "add"));
}

#[test]
fn a_cache_key_changes_with_the_output_and_nothing_else() {
    let [one, two] = [1, 2].map(|number| bitcode(&storing("k", number)));
    let key = |file: &[u8], change: fn(&mut Options)| {
        let mut options = Options::default();
        change(&mut options);
        Library::open(file).unwrap().cache_key("k", &options).unwrap()
    };
    let first = key(&one, |_| {});
    assert_eq!(first.to_string().len(), 64);
    assert_eq!(key(&metallib(&[("other", &two), ("k", &one)]), |_| {}), first);
    assert_eq!(
        key(&one, |it| (it.validator, it.cancel) = (Validator::Off, Some(Cancel::new()))),
        first
    );
    let changes: [fn(&mut Options); 6] = [
        |it| it.target = Target::portable(),
        |it| it.flip_y = true,
        |it| it.confine_addresses = true,
        |it| it.max_call_depth = Some(8),
        |it| it.bindings.set = 2,
        |it| it.binding_model = metal2vulkan::BindingModel::Table,
    ];
    let keys =
        changes.map(|change| key(&one, change)).into_iter().chain([first, key(&two, |_| {})]);
    assert_eq!(keys.collect::<std::collections::BTreeSet<_>>().len(), 8);
}

#[test]
fn reflection_of_another_version_is_refused() {
    let error = Reflection::from_json(r#"{"version": 2, "something": "new"}"#).unwrap_err();
    assert_eq!(error.message(), "this reflection has version 2, and this library reads 1");
    assert_eq!(Reflection::from_json("[]").unwrap_err().kind(), ErrorKind::Malformed);
}

#[path = "../../../build.rs"]
#[allow(dead_code, reason = "its `main` is for Cargo")]
mod build;

#[test]
fn the_fingerprint_in_a_cache_key_changes_with_the_compiler() {
    let source = crate::support::repository("src");
    assert_eq!(build::fingerprint(&source).unwrap(), env!("METAL2VULKAN_FINGERPRINT"));

    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("passes")).unwrap();
    let after = |name: &str, text: &str| {
        std::fs::write(folder.path().join("passes").join(name), text).unwrap();
        build::fingerprint(folder.path()).unwrap()
    };
    let first = after("fold.rs", "a + b");
    assert_ne!(after("fold.rs", "a - b"), first);
    assert_eq!(after("fold.rs", "a + b"), first);
    assert_eq!(after("fold.rs.orig", "an editor's copy"), first);
}
