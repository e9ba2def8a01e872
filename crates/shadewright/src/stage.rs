//! The stages of a pipeline, and the names that people give them.

use std::path::Path;

use shadewright_ir as ir;

macro_rules! stages {
    ($($variant:ident: $name:literal $(| $alias:literal)*,)*) => {
        /// The stage of a pipeline that a shader runs in. Each lists the names that [`Stage::from_name`] takes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[non_exhaustive]
        pub enum Stage {
            $(
                #[doc = concat!("`", $name, "`", $(", `", $alias, "`"),*)]
                #[cfg_attr(feature = "json", serde(rename = $name))]
                $variant,
            )*
        }

        impl Stage {
            /// Every stage.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The stage with this name, in any letter case.
            pub fn from_name(name: &str) -> Option<Self> {
                match name.to_ascii_lowercase().as_str() {
                    $($name $(| $alias)* => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub(crate) fn inner(self) -> ir::Stage {
                match self {
                    $(Self::$variant => ir::Stage::$variant,)*
                }
            }

            pub(crate) fn from_inner(stage: ir::Stage) -> Self {
                match stage {
                    $(ir::Stage::$variant => Self::$variant,)*
                }
            }
        }
    };
}

stages! {
    Vertex: "vert" | "vertex" | "vs" | "vsh",
    TessControl: "tesc" | "tesscontrol" | "hull" | "tcs" | "hs",
    TessEvaluation: "tese" | "tesseval" | "domain" | "tes" | "ds",
    Geometry: "geom" | "geometry" | "gs" | "gsh",
    Fragment: "frag" | "fragment" | "pixel" | "fs" | "ps" | "fsh",
    Compute: "comp" | "compute" | "cs" | "csh",
    Task: "task" | "amplification" | "as",
    Mesh: "mesh" | "ms",
    RayGeneration: "rgen" | "raygen" | "raygeneration",
    Intersection: "rint" | "intersect" | "intersection",
    AnyHit: "rahit" | "anyhit",
    ClosestHit: "rchit" | "closesthit",
    Miss: "rmiss" | "miss",
    Callable: "rcall" | "callable",
}

impl Stage {
    /// Its first name, which is the usual extension of its files.
    pub fn name(self) -> &'static str {
        self.inner().name()
    }

    /// The stage that a file's extension names, or the extension before that.
    ///
    /// ```
    /// # use shadewright::Stage;
    /// assert_eq!(Stage::from_path("sky.vert"), Some(Stage::Vertex));
    /// assert_eq!(Stage::from_path("sky.fs.glsl"), Some(Stage::Fragment));
    /// assert_eq!(Stage::from_path("mesh.glsl"), None);
    /// ```
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let by_extension = |path: &Path| Self::from_name(path.extension()?.to_str()?);
        by_extension(path.as_ref()).or_else(|| by_extension(path.as_ref().file_stem()?.as_ref()))
    }
}
