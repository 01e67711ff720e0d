//! IR to SPIR-V words, and their validation.
