//! Says why an archive or a folder has no shaders, from the other files in it.

use super::kind::{has_extension, is_named_as_archive};
use crate::error::Error;

#[derive(Default)]
pub struct Clues {
    has_package: bool,
    /// The first Python package that is built for Linux or Windows.
    foreign_package: Option<String>,
    metal_source: Option<String>,
    inner_archive: Option<String>,
}

impl Clues {
    /// Takes note of a file that starts with these bytes. An archive counts as left unopened.
    pub fn note(&mut self, name: &str, start: &[u8]) {
        if is_named_as_archive(name)
            || has_extension(name, &["tar", "tgz"])
            || name.contains(".tar.")
        {
            self.inner_archive.get_or_insert_with(|| name.into());
        } else if has_extension(name, &["metal"]) {
            self.metal_source.get_or_insert_with(|| name.into());
        } else if let Some(package) = package(name) {
            self.has_package = true;
            let is_foreign = |tag: &str| tag.contains("linux") || tag.contains("-win");
            if String::from_utf8_lossy(start)
                .lines()
                .filter_map(|it| it.strip_prefix("Tag:"))
                .any(is_foreign)
            {
                self.foreign_package.get_or_insert_with(|| package.into());
            }
        }
    }

    /// `whole` is what was searched: an archive or a folder.
    pub fn refusal(&self, whole: &str) -> Error {
        let advice = match self {
            Self { foreign_package: Some(name), .. } => format!(
                "only a wheel for macOS has them, and this fetches that one: \
                 `pip download --platform macosx_14_0_arm64 --only-binary :all: --no-deps {name}`"
            ),
            Self { inner_archive: Some(name), .. } => {
                format!(
                    "the archive `{name}` in it is not opened, so unpack that and give the folder"
                )
            }
            Self { metal_source: Some(name), has_package: false, .. } => format!(
                "`{name}` is Metal source, which `xcrun metal -c shader.metal -o shader.air` compiles"
            ),
            Self { has_package: true, .. } => {
                "the package may compile them from source as it runs, \
                 or keep them in another package, as `mlx` does in `mlx-metal`"
                    .into()
            }
            _ => "expected a .metallib, .air or .ll file, or a Mach-O file with a library in it"
                .into(),
        };
        Error::usage(format!("there are no compiled Metal shaders in this {whole}; {advice}"))
    }
}

/// Every wheel has the file `PACKAGE-VERSION.dist-info/WHEEL`.
fn package(name: &str) -> Option<&str> {
    let (package, _) =
        name.strip_suffix(".dist-info/WHEEL")?.rsplit('/').next()?.split_once('-')?;
    // The name is shown in a command to copy.
    package.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c)).then_some(package)
}
