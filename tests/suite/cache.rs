//! The disk cache, through its public API.

use crate::support::{bytes, files, options, with_device};
use metal2vulkan::pipeline::{ColorAttachment, Function, RenderDescriptor};
use metal2vulkan::runtime::Bound;
use metal2vulkan::{Cancel, DiskCache, ErrorKind, Format, Library, Options, Validator};
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

const PAIR: &[u8] = include_bytes!("../data/pair.ll");

/// Options that give a module of their own for each number.
fn numbered(number: u32) -> Options {
    let mut options = Options::default();
    (options.bindings.buffers, options.validator) = (number, Validator::Off);
    options
}

/// Whether the shader came from the cache. Either way it must be what a translation gives.
fn is_hit(cache: &DiskCache, options: &Options) -> bool {
    let library = Library::open(PAIR).unwrap();
    let (found, is_hit) = cache.shader(&library, "add", options).unwrap();
    let expected = library.translate("add", options).unwrap();
    assert_eq!((found.words, found.reflection), (expected.words, expected.reflection));
    is_hit
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    files(folder, "m2v")
}

#[test]
fn a_second_cache_in_the_folder_finds_shaders_and_pipelines() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("made/for/it");
    let library = Library::open(include_bytes!("../../examples/dusk.ll")).unwrap();
    let mut descriptor = RenderDescriptor::default();
    descriptor.fragment = Some(Function::new(&library, "dusk"));
    for is_known in [false, true] {
        let cache = DiskCache::new(folder.clone());
        assert_eq!([0, 1].map(|it| is_hit(&cache, &numbered(it))), [is_known; 2]);
        for format in [Format::RGBA8, "r32float".parse().unwrap()] {
            descriptor.state.colors = Some([(0, ColorAttachment::new(format))].into());
            let (found, is_hit) = cache.pipeline(&descriptor, &Options::default()).unwrap();
            let expected = descriptor.translate(&Options::default()).unwrap();
            assert_eq!((found.modules, found.reflection), (expected.modules, expected.reflection));
            assert_eq!(is_hit, is_known);
        }
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 4);
    for path in [parent.path().join("made"), entries(&folder).remove(0), folder] {
        assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o077, 0);
    }
}

#[test]
fn a_damaged_entry_is_made_again() {
    let [folder, other] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let cache = DiskCache::new(folder.path().into());
    assert!(
        !is_hit(&cache, &numbered(0))
            && !is_hit(&DiskCache::new(other.path().into()), &numbered(1))
    );
    let path = &entries(folder.path())[0];
    let whole = fs::read(path).unwrap();
    let flipped = [0, 40, whole.len() - 30].map(|at| {
        let mut bytes = whole.clone();
        bytes[at] ^= 1;
        bytes
    });
    let cut = [0, 31, 32, whole.len() - 4].map(|length| whole[..length].to_vec());
    let others = [fs::read(&entries(other.path())[0]).unwrap(), [&whole[..], &[0; 4]].concat()];
    for damaged in flipped.into_iter().chain(cut).chain(others) {
        fs::write(path, damaged).unwrap();
        assert_eq!([(); 2].map(|()| is_hit(&cache, &numbered(0))), [false, true]);
    }
    fs::remove_file(path).and_then(|()| fs::create_dir(path)).unwrap();
    assert_eq!([(); 2].map(|()| is_hit(&cache, &numbered(0))), [false, true]);

    // What a folder in its place holds is somebody else's.
    fs::remove_file(path).and_then(|()| fs::create_dir_all(path.join("kept"))).unwrap();
    assert!(!is_hit(&cache, &numbered(0)) && path.join("kept").exists());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_folder_that_cannot_be_made_only_costs_time() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for folder in [file.path().into(), file.path().join("below"), "with\0zero".into()] {
        let cache = DiskCache::new(folder);
        assert!(!is_hit(&cache, &numbered(0)) && !is_hit(&cache, &numbered(0)));
    }
}

#[test]
fn a_hit_is_still_validated_and_can_be_cancelled() {
    let (folder, library) = (tempfile::tempdir().unwrap(), Library::open(PAIR).unwrap());
    let (cache, mut options) = (DiskCache::new(folder.path().into()), numbered(0));
    assert!(!is_hit(&cache, &options));
    let stored = || fs::read(&entries(folder.path())[0]).unwrap();
    let unvalidated = stored();
    options.validator = Validator::BuiltIn;
    assert!(is_hit(&cache, &options));
    assert_eq!(stored() != unvalidated, cfg!(feature = "validate"));

    // This program rejects everything.
    options.validator = Validator::Program("false".into());
    assert_eq!(cache.shader(&library, "add", &options).unwrap_err().kind(), ErrorKind::Invalid);
    options.validator = Validator::Off;
    let error = cache.shader(&library, "ad", &options).unwrap_err();
    assert_eq!(error.message(), library.translate("ad", &options).unwrap_err().message());
    options.cancel.insert(Cancel::new()).cancel();
    assert!(cache.shader(&library, "add", &options).is_err());
}

#[test]
fn it_drops_what_was_used_longest_ago_and_only_its_own() {
    let folder = tempfile::tempdir().unwrap();
    assert!(!is_hit(&DiskCache::new(folder.path().into()), &numbered(0)));
    let room = fs::metadata(&entries(folder.path())[0]).unwrap().len().next_multiple_of(4096);
    let cache = DiskCache::new(folder.path().into()).with_limit(3 * room);
    let make = |name: String, hours: u64| {
        let (path, age) = (folder.path().join(name), Duration::from_secs(3600 * hours));
        File::create(&path).unwrap().set_modified(SystemTime::now() - age).unwrap();
        path
    };
    let (key, random) = ("a".repeat(64), "0".repeat(16));
    let foreign = ["notes.txt".into(), "a.m2v".into(), format!("{key}.spv"), "a.m2v-tmp".into()];
    let foreign = foreign.map(|name| make(name, 1000));
    let stale = make(format!("{key}.{random}.m2v-tmp"), 2);
    let in_progress = make(format!("{}.{random}.m2v-tmp", "b".repeat(64)), 0);

    let hits = [1, 2, 0, 3, 0, 2, 3, 1].map(|it| is_hit(&cache, &numbered(it)));
    assert_eq!(hits, [false, false, true, false, true, true, true, false]);
    assert!(foreign.iter().all(|it| it.exists()) && in_progress.exists() && !stale.exists());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3 + foreign.len() + 1);
}

#[test]
fn caches_that_write_and_trim_at_once_give_whole_shaders() {
    let folder = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..6 {
            let cache = DiskCache::new(folder.path().into()).with_limit(16 << 10);
            scope.spawn(move || (0..24).filter(|it| is_hit(&cache, &numbered(it % 6))).count());
        }
    });
    assert_eq!(fs::read_dir(&folder).unwrap().count(), entries(folder.path()).len());
}

#[test]
fn a_hit_is_checked_against_the_device_and_runs_there() {
    with_device(|device| {
        let folder = tempfile::tempdir().unwrap();
        let (cache, mut options) = (DiskCache::new(folder.path().into()), options(device));
        let library = Library::open(include_bytes!("../../examples/saxpy.ll")).unwrap();
        let runtime = device.runtime().unwrap().with_cache(cache.clone());
        options.fit_to(device.description().clone());
        for is_known in [false, true] {
            let (shader, is_hit) = cache.shader(&library, "saxpy", &options).unwrap();
            let (y, mut bound) = (runtime.buffer(4).unwrap(), Bound::new());
            bound.bytes(0, &bytes(&[2_f32])).bytes(1, &bytes(&[3_f32])).buffer(2, &y);
            let mut commands = runtime.commands().unwrap();
            commands.dispatch(&runtime.kernel(&shader).unwrap(), &bound, [1; 3], [1; 3]).unwrap();
            assert!(commands.submit().unwrap().wait_for(Duration::MAX));
            assert_eq!((y.read().unwrap(), is_hit), (bytes(&[6_f32]), is_known));
        }
        // Lavapipe gives nothing to keep.
        assert_eq!(entries(folder.path()).len(), 1);

        // No device has this many sets.
        options.bindings.set = 1000;
        let described = options.device.take();
        assert!(!cache.shader(&library, "saxpy", &options).unwrap().1);
        options.device = described;
        let error = cache.shader(&library, "saxpy", &options).unwrap_err();
        assert!(error.message().contains("sets"), "{error}");
    });
}
