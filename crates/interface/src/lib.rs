//! Memory layout, locations, bindings and transform feedback.
