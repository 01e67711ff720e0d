#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};
use metal2vulkan_fuzz::{Reader, exercise};

fuzz_target!(|file: &[u8]| -> Corpus { exercise(Reader::Container, file) });
