//! The reader, printer and verifier together.
