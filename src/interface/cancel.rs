//! How a host bounds a translation, or gives up on it.

use crate::error::{Error, ErrorKind, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Ends translations early. Clones share one switch, so keep one and put another in the options.
///
/// A translation looks at it before each pass, and then fails with [`ErrorKind::Cancelled`].
///
/// ```
/// use metal2vulkan::{Cancel, ErrorKind, Library, Options};
/// use std::time::Duration;
///
/// # let library = Library::open(include_bytes!("../../tests/data/pair.ll"))?;
/// let cancel = Cancel::after(Duration::from_secs(2));
/// let mut options = Options::default();
/// options.cancel = Some(cancel.clone());
/// cancel.cancel(); // From any thread.
/// assert_eq!(library.translate("add", &options).unwrap_err().kind(), ErrorKind::Cancelled);
/// # Ok::<(), metal2vulkan::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    requested: Arc<AtomicBool>,
    deadline: Option<Instant>,
}

impl Cancel {
    /// A switch that only [`Self::cancel`] throws.
    pub fn new() -> Self {
        Self::default()
    }

    /// A switch that also throws itself, this long from now.
    pub fn after(time: Duration) -> Self {
        Self { deadline: Instant::now().checked_add(time), ..Self::default() }
    }

    /// Ends every translation that has this switch, and any that starts with it later.
    pub fn cancel(&self) {
        self.requested.store(true, Ordering::Relaxed);
    }

    pub(crate) fn check(&self) -> Result<()> {
        let message = if self.requested.load(Ordering::Relaxed) {
            "the translation was cancelled"
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            "the translation ran out of time"
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Cancelled, message))
    }
}
