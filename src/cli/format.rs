//! The forms that a translation can be written in.

use crate::{Entry, Library, Options, Reflection, Result};
use clap::ValueEnum;
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// A SPIR-V module
    Spv,
    /// SPIR-V assembly
    Spvasm,
    /// WGSL, for WebGPU
    Wgsl,
}

impl Format {
    /// What a file's extension asks for.
    pub fn of(path: &Path) -> Self {
        let extension = path.extension().and_then(|it| it.to_str()).unwrap_or_default();
        Self::from_str(extension, true).unwrap_or(Self::Spv)
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Spv => "spv",
            Self::Spvasm => "spvasm",
            Self::Wgsl => "wgsl",
        }
    }

    /// The contents of the file, and the reflection that describes them.
    pub fn translate(
        self,
        library: &Library<'_>,
        entry: &Entry,
        options: &Options,
    ) -> Result<(Vec<u8>, Reflection)> {
        match self {
            #[cfg(feature = "wgsl")]
            Self::Wgsl => {
                library.entry_to_wgsl(entry, options).map(|it| (it.text.into(), it.reflection))
            }
            #[cfg(not(feature = "wgsl"))]
            Self::Wgsl => {
                Err(crate::Error::usage("this program was built without the feature `wgsl`"))
            }
            _ => self.write(library.translate_entry(entry, options)?),
        }
    }

    /// The same for a module that is already SPIR-V.
    pub fn write(self, shader: crate::Shader) -> Result<(Vec<u8>, Reflection)> {
        let bytes = match self {
            Self::Spv => shader.to_bytes(),
            Self::Spvasm => shader.to_assembly()?.into_bytes(),
            Self::Wgsl => return Err(crate::Error::unsupported("WGSL for a generated shader")),
        };
        Ok((bytes, shader.reflection))
    }
}
