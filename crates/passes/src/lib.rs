//! Rewrites from IR to IR.
